// What the bars above and below the felt show.

import { levelOptions } from "./choices.js";
import { byId, fill, h } from "./dom.js";
import { hasOptions, levelInPlay, levelTitle } from "./levels.js";
import { settings } from "./memory.js";
import { capital } from "./words.js";

/** A button of a group. The one that is pressed already does nothing. */
function segment(label, pressed, action, attributes = {}) {
  function onclick({ currentTarget }) {
    if (currentTarget.ariaPressed !== "true") action();
  }
  return h("button", { "aria-pressed": `${pressed}`, onclick, ...attributes }, label);
}

/** Build the buttons that choose the game, its rules and its level. */
export function showChoices({ game, offer, driver }, games, { leaveFor, setLevel, customise }) {
  const gameButtons = games.map((one) =>
    segment(one.title, one === game, () => leaveFor({ game: one.name })),
  );
  const levelButtons = offer.levels.map((level, index) =>
    segment(capital(level.name), false, () => setLevel(level), {
      "data-level": level.name,
      "aria-label": levelTitle(level),
      title: `Level ${index + 1} of ${offer.levels.length}${game.levelWords?.[level.name] ?? ""}`,
    }),
  );
  fill(byId("games"), gameButtons);
  fill(byId("presets"), ruleButtons({ game, offer, driver }, leaveFor, customise));
  fill(byId("levels"), levelButtons);
  document.title = `${game.title} · Pigpen`;
}

/** A button for each preset, and one for all other rules. */
function ruleButtons({ game, offer, driver }, leaveFor, customise) {
  const presets = Object.entries(offer.presets).map(([name, preset]) => {
    const inUse = offer.levels.some((level) =>
      hasOptions(driver.state.rules, { ...preset, ...level.rules }),
    );
    return segment(game.presets[name], inUse, () =>
      leaveFor({ game: game.name, rules: { ...preset, ...levelOptions(driver.state, offer) } }),
    );
  });
  const isCustom = presets.every((preset) => preset.ariaPressed === "false");
  const attributes = { "aria-haspopup": "dialog", "aria-pressed": `${isCustom}` };
  return [...presets, h("button", { ...attributes, onclick: customise }, "Custom…")];
}

/** Bring the bars up to date with the game. */
export function showBars(session) {
  const { table, paused } = session.driver;
  showPressed(session);
  showOrHide(session);
  byId("hint").textContent = table.hint || "";
  const pause = byId("pause");
  pause.classList.toggle("paused", paused);
  pause.title = paused ? "Play" : "Pause";
  pause.ariaLabel = pause.title;
  if (session.replaying) showPosition(session.driver);
}

function showPressed({ offer, driver: { state } }) {
  const level = levelInPlay(state, offer);
  for (const button of byId("levels").children)
    button.ariaPressed = button.dataset.level === level?.name;
  const pressed = {
    watch: state.view.seat === null,
    mute: settings.muted,
    "coach-toggle": settings.coaching,
    "moves-toggle": settings.listing,
  };
  for (const [id, on] of Object.entries(pressed)) byId(id).ariaPressed = on;
}

function showOrHide({ game, driver: { state, table, paused }, replaying }) {
  const watching = state.view.seat === null;
  const ended = state.finished && !replaying;
  const shown = {
    coach: settings.coaching,
    moves: settings.listing,
    side: settings.coaching || settings.listing,
    hint: table.hint,
    status: !table.hint,
    paused: paused && !state.finished,
    pause: !ended,
    step: watching && !ended,
    skip: !table.playing && !state.finished,
    "result-open": ended && !table.behind,
    "review-open": game.review && replaying,
    stall: state.history.stalled && !state.finished && !replaying,
  };
  for (const [id, on] of Object.entries(shown)) byId(id).hidden = !on;
}

function showPosition({ state, busy }) {
  byId("position").max = state.last_step;
  // The slider is ahead of the game while it is dragged, and must not be pulled back.
  if (!busy) byId("position").value = state.step;
  byId("position-text").textContent = `${state.step} / ${state.last_step}`;
}
