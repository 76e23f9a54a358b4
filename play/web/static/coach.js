// The Coach: the move that a chosen agent advises, the figures behind it, and the game's own facts.

import { ask, MOVED_ON } from "./api.js";
import { byId, fill, flag, h, vary } from "./dom.js";
import { ownAgent } from "./levels.js";
import { keep, settings, tab } from "./memory.js";
import { listAgents } from "./pickers.js";
import { announce, capital, percent, seatName } from "./words.js";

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
// The panel is drawn again at every change, but screen readers hear each advice once.
let announcedQuestion = null;

/** The name of the Coach's agent, or `null` if the Coach is closed. */
export const openCoach = () => (settings.coaching ? byId("coach-agent").value : null);

/** Fill the Coach's picker, and select the agent that the player most likely wants. */
export function showCoaches({ game, offer, driver }) {
  const coaches = offer.agents.filter((agent) => agent.can_coach);
  // Only built-in CPUs have a description, and a user would rather hear their own model.
  const seated = driver.state.cpus.map((name) => ownAgent(name, offer));
  const own = coaches.find((agent) => !agent.about && seated.includes(agent));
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
  const content = reason ? onlyNote(reason) : contentFor(game, driver, onAnswer);
  // The last advice stays until the next has come, and fades if that takes long.
  const keepsAdvice = !content && panel.querySelector("[data-action]") !== null;
  panel.ariaBusy = keepsAdvice;
  if (keepsAdvice) return;

  const { parts, figures, words } = content ?? onlyNote("Thinking…");
  fill(panel, parts);
  fill(byId("coach-table"), figures);
  byId("coach-figures").hidden = !figures;
  if (words && table.playing && announcedQuestion !== questionOf(driver)) {
    announcedQuestion = questionOf(driver);
    announce(`Coach. ${words}`);
  }
}

const onlyNote = (text) => ({ parts: note(text) });

function whyNoAdvice(game, { state, table }) {
  if (state.finished) return "The game is over.";
  if (game.isOut?.(state)) return "You are out, so there is no more advice.";
  if (table.behind) return "Advice appears when the game goes on.";
  if (game.isOthersTurn?.(state)) return "Advice appears on your turn.";
  return null;
}

/** The panel's `parts`, its `figures` and its spoken `words`, or `null` until all have come. */
function contentFor(game, driver, onAnswer) {
  const answer = adviceInquiry.answerFor(driver);
  if (!answer) return null;
  if (answer.error) return onlyNote(capital(answer.error));
  if (!answer.advice) return onlyNote("There is no move to make now.");

  const { state } = driver;
  const { seat, moves, why } = answer.advice;
  const place = state.view.seat === null && note(`In the place of ${seatName(state, seat)}:`);
  const picks = moves.toSorted((one, other) => other.chance - one.chance);
  if (!game.summary)
    return { parts: [place, figuresTable(game, state, picks), why && h("p.why", {}, why)] };

  const content = summarised(game, driver, picks, why, onAnswer);
  return content && { ...content, parts: [place, ...content.parts] };
}

/** One move and its reason. The win chances choose it, and without those the agent's picks do. */
function summarised(game, driver, picks, whyPicked, onAnswer) {
  const { state, table, paused } = driver;
  const coach = byId("coach-agent").value;
  if (picks.length === 1) return game.summary({ coach, moves: picks, why: "It is the only move." });

  // Win chances are slow to work out, and a spectator's game would move on before they came.
  const wantsValues = table.playing || paused;
  if (wantsValues) valuesInquiry.request(driver, onAnswer);
  const answer = valuesInquiry.answerFor(driver);
  if (wantsValues && !answer) return null;

  const values = answer?.moves ? answer : null;
  const pickOf = ({ action }) => picks.find((pick) => pick.action === action);
  const moves = values?.moves.map((move) => ({ ...pickOf(move), ...move })) ?? picks;
  const { parts, words } = game.summary({ coach, moves, values, why: values?.why ?? whyPicked });
  const figures = [figuresTable(game, state, moves, values)];
  const source = h("p.note.source", {}, sourceOfValues(answer));
  // A warning must be seen without a press.
  if (values && values.certainty !== "guess") figures.push(source);
  else parts.push(source);
  return { parts, figures, words };
}

function sourceOfValues(answer) {
  if (!answer) return "Pause to see the win chances.";
  return answer.error ? capital(answer.error) : answer.source;
}

function figuresTable(game, state, moves, values) {
  const rows = moves.map((move) => {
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
