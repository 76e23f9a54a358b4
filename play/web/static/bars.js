// What the bars above and below the table show.

import { byId, fill, h } from "./dom.js";
import { settings } from "./memory.js";
import { agentOptions } from "./seat.js";
import { capital } from "./words.js";

/** A button of a group. The one that is pressed already does nothing. */
function segment(label, pressed, action, attributes = {}) {
  const onclick = ({ target }) => target.ariaPressed === "true" || action();
  return h("button", { "aria-pressed": `${pressed}`, onclick, ...attributes }, label);
}

/** The choices that stay the same for a whole game. */
export function showChoices({ game, offer, driver }, games, { leaveFor, setLevel, customise }) {
  const { rules, cpus } = driver.state;
  // The option `preset` only says where the other options came from.
  const isPlayed = (preset) =>
    Object.keys(preset).every((name) => name === "preset" || preset[name] === rules[name]);
  fill(
    byId("games"),
    games.map((one) => segment(one.title, one === game, () => leaveFor(one.name))),
  );
  const custom = !Object.values(offer.presets).some(isPlayed);
  fill(
    byId("presets"),
    Object.entries(offer.presets).map(([name, preset]) =>
      segment(game.presets[name], isPlayed(preset), () => leaveFor(game.name, { rules: preset })),
    ),
    h(
      "button",
      { "aria-haspopup": "dialog", "aria-pressed": `${custom}`, onclick: customise },
      "Custom…",
    ),
  );
  fill(
    byId("levels"),
    Object.entries(offer.levels).map(([level, cpu]) =>
      segment(capital(level), false, () => setLevel(level), {
        "data-cpu": cpu,
        title: `Every CPU plays as ${cpu}`,
      }),
    ),
  );
  const coaches = offer.agents.filter((agent) => agent.can_coach);
  // A user's own model is the one that they want to hear. It is the one with no description.
  const own = coaches.find(({ name, about }) => !about && cpus.includes(name));
  const wanted = [settings.coaches[game.name], own?.name, offer.coach, coaches[0].name];
  fill(byId("coach-agent"), agentOptions(coaches)).value = wanted.find((name) =>
    coaches.some((agent) => agent.name === name),
  );
  document.title = `${game.title} · Pigpen`;
}

export function showBars({ game, driver, replaying }) {
  const { state, table, paused } = driver;
  const watching = state.view.seat === null;
  const ended = state.finished && !replaying;
  for (const level of byId("levels").children)
    level.ariaPressed = state.cpus.every((cpu) => cpu === null || cpu === level.dataset.cpu);
  const pressed = {
    watch: watching,
    mute: settings.muted,
    "coach-toggle": settings.coaching,
    "moves-toggle": settings.listing,
  };
  for (const [id, on] of Object.entries(pressed)) byId(id).ariaPressed = on;
  if (!state.history.stalled) delete byId("stall").dataset.dismissed;
  const shown = {
    coach: settings.coaching,
    moves: settings.listing,
    side: settings.coaching || settings.listing,
    hint: table.hint,
    status: !table.hint,
    pause: !ended,
    step: watching && !ended,
    skip: !table.playing && !state.finished,
    "result-open": ended && !table.behind,
    "review-open": game.review && replaying,
    stall: state.history.stalled && !state.finished && !("dismissed" in byId("stall").dataset),
  };
  for (const [id, on] of Object.entries(shown)) byId(id).hidden = !on;
  byId("hint").textContent = table.hint || "";
  byId("pause").classList.toggle("paused", paused);
  byId("pause").ariaLabel = byId("pause").title = paused ? "Play" : "Pause";
  if (replaying) {
    Object.assign(byId("position"), { max: state.last_step, value: state.step });
    byId("position-text").textContent = `${state.step} / ${state.last_step}`;
  }
}
