// What the buttons, sliders and keys round the felt do.

import { confirmThen, focusGame, showDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { keep, saveSettings, settings } from "./memory.js";
import { dropStrayClick } from "./presses.js";
import { changed, leaveFor, refreshAgents, review, save, seek, session, skip } from "./session.js";

const DRAWING = {
  title: "Call a draw?",
  text: "The game is getting no nearer to its end. A draw ends it now, with no winner.",
  yes: "Call a draw",
};
// The keys that a control keeps for itself when the player has reached it with Tab.
const OWN_KEYS = {
  BUTTON: [" ", "Enter"],
  SUMMARY: [" ", "Enter"],
  SELECT: [" ", "Enter", "ArrowUp", "ArrowDown"],
  INPUT: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
  ASIDE: [" ", "ArrowUp", "ArrowDown"],
};

// Whether the player last moved the focus with Tab, and not with the pointer.
let tabbing = true;
// The driver that has yet to send the slider's position.
let seeking = null;

function stepOnce() {
  session.driver.pause(true);
  session.driver.step();
}

function stepBack() {
  seek((step) => step - 1);
}

function toggleMute() {
  saveSettings({ muted: !settings.muted });
  changed();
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
  if (key === "Tab") tabbing = true;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (tabbing && OWN_KEYS[target.tagName]?.includes(key)) return;
  if (!press(key.length === 1 ? key.toLowerCase() : key, event.repeat)) return;
  event.preventDefault();
  focusGame();
}

/** Act on a key, and return whether it has a meaning. `repeated` says that it is held down. */
function press(key, repeated) {
  const { driver, replaying } = session;
  const watching = driver.state.view.seat === null;
  if (key === "p" || (watching && key === " ")) {
    if (!repeated) togglePause();
  } else if (key === "m") {
    if (!repeated) toggleMute();
  } else if (watching && key === "ArrowRight") {
    stepOnce();
  } else if (replaying && key === "ArrowLeft") {
    stepBack();
  } else {
    return driver.table.press(key, repeated);
  }
  return true;
}

/** The game follows the slider. Steps that it passes while a request is on its way are left out. */
function onSlide({ target }) {
  if (seeking === session.driver) return;
  seeking = session.driver;
  seek(() => {
    seeking = null;
    return target.valueAsNumber;
  });
}

/** After a button of the bars the keys play the game again. The step buttons keep the focus. */
function onBarClick({ target }) {
  if (target.closest("button:not(#step, #back)")) focusGame();
}

/** The list is asked for as the player reaches for a picker, so that it is new when that opens. */
function onReach({ target }) {
  if (target.matches(".picker, #coach-agent")) refreshAgents();
}

const CLICKS = {
  new: () => leaveFor(),
  watch: () => leaveFor({ watch: session.driver.state.view.seat !== null }),
  pause: togglePause,
  step: stepOnce,
  back: stepBack,
  skip,
  save,
  mute: toggleMute,
  "review-open": review,
  "menu-open": () => showDialog("menu"),
  "help-open": () => showDialog(`help-${session.game.name}`),
  "moves-toggle": () => togglePanel("listing", "moves"),
  "coach-toggle": () => togglePanel("coaching", "coach"),
  "result-open": () => (document.querySelector(".result").hidden = false),
  "stall-draw": () => confirmThen(DRAWING, () => session.driver.send("call_draw")),
};

export function wireControls() {
  const plan = () => session.driver.plan();
  for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;
  byId("coach-agent").onchange = ({ target }) => {
    saveSettings({ coaches: { ...settings.coaches, [session.game.name]: target.value } });
    keep({ coach: target.value });
    changed();
    focusGame();
  };
  byId("speed").oninput = ({ target }) => {
    saveSettings({ speeds: { ...settings.speeds, [session.game.name]: target.valueAsNumber } });
    plan();
  };
  byId("position").onpointerdown = () => session.driver.pause(true);
  byId("position").oninput = onSlide;
  for (const bar of document.querySelectorAll("header, footer")) bar.onclick = onBarClick;
  for (const type of ["pointerover", "focusin"]) document.addEventListener(type, onReach);
  addEventListener("focus", refreshAgents); // The player may be back from `pigpen agents add`.
  // The game waits while a dialog is open, or the tab is hidden.
  for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = plan;
  for (const type of ["dialogopen", "visibilitychange"]) document.addEventListener(type, plan);
  document.addEventListener("click", dropStrayClick, { capture: true });
  document.addEventListener("pointerdown", () => (tabbing = false));
  document.onkeydown = onKey;
}
