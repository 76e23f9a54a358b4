// What the buttons, sliders and keys round the table do.

import { focusGame, showDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { saveSettings, settings } from "./memory.js";
import { changed, leaveFor, review, save, seek, session, skip } from "./session.js";

// A second tap this soon after the first, and this close to it, is part of the same gesture.
const [GESTURE_MS, GESTURE_PX] = [350, 12];
// The keys that a control keeps for itself when the player has reached it with Tab.
const OWN_KEYS = {
  BUTTON: [" ", "Enter"],
  SELECT: [" ", "Enter", "ArrowUp", "ArrowDown"],
  INPUT: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
  ASIDE: [" ", "ArrowUp", "ArrowDown"],
};

let tabbing = true;
let lastTap = { time: -Infinity };

function stepOnce() {
  session.driver.pause(true);
  session.driver.step();
}

function togglePause() {
  session.driver.pause(!session.driver.paused);
}

function togglePanel(setting, id) {
  saveSettings({ [setting]: !settings[setting] });
  changed();
  byId(id).scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  const { key, target } = event;
  const { driver, replaying } = session;
  if (key === "Tab") tabbing = true;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (tabbing && OWN_KEYS[target.tagName]?.includes(key)) return;
  const plain = key.length === 1 ? key.toLowerCase() : key;
  const watching = driver.state.view.seat === null;
  if (plain === "p" || (watching && key === " ")) event.repeat || togglePause();
  else if (plain === "m") event.repeat || byId("mute").click();
  else if (watching && key === "ArrowRight") stepOnce();
  else if (replaying && key === "ArrowLeft") seek((step) => step - 1);
  else if (!driver.table.press(plain, event.repeat)) return;
  event.preventDefault();
  focusGame();
}

/** Drop the second half of a double click, so that one gesture is one move. */
function onTableClick(event) {
  if (!event.detail || event.target.closest(".nose, select")) return; // A key's click has no detail.
  const tap = { time: performance.now(), x: event.clientX, y: event.clientY };
  const close = Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < GESTURE_PX;
  // The system's own idea of a double click counts too, since its user may have made it slower.
  const limit = event.detail === 2 ? 3 * GESTURE_MS : GESTURE_MS;
  if (close && tap.time - lastTap.time < limit) event.stopPropagation();
  else lastTap = tap;
}

const CLICKS = {
  new: () => leaveFor(session.game.name),
  watch: () => leaveFor(session.game.name, { watch: session.driver.state.view.seat !== null }),
  pause: togglePause,
  step: stepOnce,
  back: () => seek((step) => step - 1),
  skip,
  save,
  mute() {
    saveSettings({ muted: !settings.muted });
    changed();
  },
  "review-open": review,
  "menu-open": () => showDialog("menu"),
  "help-open": () => showDialog(`help-${session.game.name}`),
  "moves-toggle": () => togglePanel("listing", "moves"),
  "coach-toggle"() {
    togglePanel("coaching", "coach");
    session.driver.send("look");
  },
  "result-open"() {
    document.querySelector(".result").hidden = false;
    focusGame();
  },
  "stall-draw": () => session.driver.send("call_draw"),
  "stall-close"() {
    byId("stall").dataset.dismissed = "";
    changed();
    focusGame();
  },
};

export function wireControls() {
  const plan = () => session.driver.plan();
  for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;
  byId("coach-agent").onchange = ({ target }) => {
    saveSettings({ coaches: { ...settings.coaches, [session.game.name]: target.value } });
    session.driver.send("look");
    focusGame();
  };
  byId("speed").oninput = ({ target }) => {
    saveSettings({ speeds: { ...settings.speeds, [session.game.name]: target.valueAsNumber } });
    plan();
  };
  byId("position").onpointerdown = () => session.driver.pause(true);
  byId("position").onchange = ({ target: { valueAsNumber } }) => seek(() => valueAsNumber);
  for (const button of document.querySelectorAll("[data-close]"))
    button.addEventListener("click", () => button.closest("dialog").close());
  // The game waits while a dialog is open, or the tab is hidden.
  for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = plan;
  for (const type of ["dialogopen", "visibilitychange"]) document.addEventListener(type, plan);
  byId("felt").addEventListener("click", onTableClick, { capture: true });
  document.addEventListener("pointerdown", () => (tabbing = false));
  document.onkeydown = onKey;
}
