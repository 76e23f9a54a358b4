// The Coach: what a chosen agent would do, what each move is worth, and the game's own facts.

import { ask, MOVED_ON } from "./api.js";
import { byId, fill, flag, h, vary } from "./dom.js";
import { keep, settings, tab } from "./memory.js";
import { listAgents } from "./pickers.js";
import { capital, percent, seatName } from "./words.js";

export const section = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);
const note = (text) => h("p.note", {}, text);

/** A route that is asked about one step at a time. It can be slow, so no move waits for it. */
class Inquiry {
  #route;
  #last = { question: null, answer: null };
  // The agent whose answer is on its way.
  #awaitedCoach = null;

  constructor(route) {
    this.#route = route;
  }

  /** The answer for the step that shows, or `null` if it has not come. */
  answerFor(driver) {
    return this.#last.question === questionOf(driver) ? this.#last.answer : null;
  }

  /** Ask about the step that shows, unless that is done or the agent is busy. */
  async request(driver, onAnswer) {
    const question = questionOf(driver);
    const coach = byId("coach-agent").value;
    if (this.#last.question === question || this.#awaitedCoach === coach) return;
    this.#awaitedCoach = coach;
    const message = { coach, step: driver.state.step };
    const answer = await ask(`rooms/${driver.key}/${this.#route}`, message).catch((error) =>
      error.status === MOVED_ON ? null : { error: error.message },
    );
    this.#awaitedCoach = null;
    this.#last = { question, answer };
    onAnswer();
  }
}

const questionOf = ({ key, state }) => JSON.stringify([key, state.step, byId("coach-agent").value]);
const adviceInquiry = new Inquiry("advice");
const valuesInquiry = new Inquiry("move_values");

/** Fill the Coach's picker, and select the agent that the player most likely wants. */
export function showCoaches({ game, offer, driver }) {
  const coaches = offer.agents.filter((agent) => agent.can_coach);
  // Only built-in CPUs have a description, and a user would rather hear their own model.
  const own = coaches.find(({ name, about }) => !about && driver.state.cpus.includes(name));
  const wanted = [tab.kept.coach, settings.coaches[game.name], own?.name, offer.coach];
  const coach = wanted.find((name) => coaches.some((agent) => agent.name === name));
  keep({ coach: coach ?? coaches[0].name });
  listAgents(byId("coach-agent"), coaches, tab.kept.coach);
}

/** `onAnswer()` is called when the server has more to show. */
export function showCoach({ game, driver }, onAnswer) {
  const { state, table } = driver;
  const panel = byId("coach-advice");
  // While the felt is behind the state, the Coach would speak of cards that nobody has seen.
  fill(byId("coach-facts"), !table.behind && game.facts(state));
  // A recording learns from this request that the Coach was open, so it is sent at every step.
  if (!table.behind && !state.finished) adviceInquiry.request(driver, onAnswer);

  const reason = whyNoAdvice(game, driver);
  const answer = adviceInquiry.answerFor(driver);
  const showsAdvice = panel.querySelector(".advice") !== null;
  // The last advice stays until the next has come, and fades if that takes long.
  panel.ariaBusy = !reason && !answer && showsAdvice;
  if (reason) fill(panel, note(reason));
  else if (answer?.error) fill(panel, note(capital(answer.error)));
  else if (answer?.advice) fill(panel, adviceParts(game, driver, answer.advice, onAnswer));
  else if (answer) fill(panel, note("There is no move to make now."));
  else if (!showsAdvice) fill(panel, note("Thinking…"));
}

function whyNoAdvice(game, { state, table }) {
  if (state.finished) return "The game is over.";
  if (game.isOut?.(state)) return "You are out, so there is no more advice.";
  if (table.behind) return "Advice appears when the game goes on.";
  if (game.isOthersTurn?.(state)) return "Advice appears on your turn.";
  return null;
}

function adviceParts(game, driver, advice, onAnswer) {
  const { state, table, paused } = driver;
  const hasValues = game.hasWinChances && advice.moves.length > 1;
  // Win chances are slow to work out, and a spectator's game would move on before they came.
  const wantsValues = hasValues && (table.playing || paused);
  if (wantsValues) valuesInquiry.request(driver, onAnswer);
  const answer = hasValues ? valuesInquiry.answerFor(driver) : null;
  const values = answer?.moves ? answer : null;
  // The reason belongs to the move that is listed first.
  const { why } = values?.exact ? values : advice;
  return [
    state.view.seat === null && note(`In the place of ${seatName(state, advice.seat)}:`),
    adviceTable(game, state, advice.moves, values),
    why ? h("p.why", {}, why) : null,
    hasValues && h("p.note.source", {}, sourceOfValues(answer, wantsValues)),
  ];
}

function sourceOfValues(answer, requested) {
  if (!answer) return requested ? "Working out the win chances…" : "Pause to see the win chances.";
  if (answer.error) return capital(answer.error);
  if (answer.certainty !== "estimate") return answer.source;
  return `${answer.source} Red moves are clearly worse than the best.`;
}

/** Estimates are too rough to order moves that are close, so the agent's picks order those. */
function bestFirst(moves, exact) {
  const mostPickedFirst = moves.toSorted((one, other) => other.chance - one.chance);
  if (exact) return mostPickedFirst.sort((one, other) => other.win_chance - one.win_chance);
  return [
    ...mostPickedFirst.filter((move) => !move.mistake),
    ...mostPickedFirst.filter((move) => move.mistake),
  ];
}

function adviceTable(game, state, picks, values) {
  const moves = picks.map((move) => ({
    ...move,
    ...values?.moves.find(({ action }) => action === move.action),
  }));
  const rows = bestFirst(moves, values?.exact).map((move) => {
    const row = h(
      "tr",
      { "data-action": move.action },
      h("th", {}, h("span.move", {}, game.moveLabel(state, move))),
      values && h("td.value", {}, move.shown),
      h("td.chance", {}, percent(move.chance)),
    );
    return flag(vary(row, { picked: move.chance }), { mistake: move.mistake });
  });
  const isGuess = values?.certainty === "guess";
  const titles = h(
    "tr.titles",
    {},
    h("td"),
    values &&
      h("th", { title: "The chance of winning after this move" }, isGuess ? "Guess" : "Wins"),
    h("th", { title: "How often the agent would choose this move" }, "Picks"),
  );
  return flag(h("table.advice", {}, titles, rows), { guess: isGuess });
}
