// The coach panel: what each move is worth, what a chosen agent would do, and the game's own facts.

import { ask } from "./api.js";
import { byId, fill, flag, h, vary } from "./dom.js";
import { capital, counted, percent, seatName } from "./words.js";

export const section = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);
export const bar = (share) => vary(h("span.bar"), { share });

// The last win chances that the server gave: `{question, answer}`.
let valued = {};
let asking = false;

/** `again()` is called when win chances arrive. They take a while, so no move waits for them. */
export function showCoach({ game, driver }, again) {
  const { key, state, table, paused } = driver;
  // While the table is behind the state, the coach would speak of cards that nobody has seen.
  const advice = table.behind || state.finished ? null : state.advice;
  const coach = byId("coach-agent").value;
  const question = JSON.stringify([key, state.step, coach]);
  const wanted = game.review && advice?.moves?.length > 1 && (table.playing || paused);
  if (wanted && !asking && valued.question !== question) {
    asking = true;
    ask(`rooms/${key}/move_values`, { coach, step: state.step })
      .catch((error) => ({ error: error.message }))
      .then((answer) => {
        [asking, valued] = [false, { question, answer }];
        again();
      });
  }
  const values = valued.question === question ? valued.answer : null;
  fill(byId("coach-facts"), !table.behind && game.facts(state));
  if (!advice?.moves) return fill(byId("coach-advice"), h("p.note", {}, silence(state, advice)));
  fill(
    byId("coach-advice"),
    state.view.seat === null && h("p.note", {}, `In the place of ${seatName(state, advice.seat)}:`),
    adviceTable(game, advice.moves, values?.moves && values),
    game.review && advice.moves.length > 1 && h("p.note.source", {}, source(values, wanted)),
  );
}

function silence(state, advice) {
  if (advice?.error) return capital(advice.error);
  return state.finished ? "The game is over." : "Its advice appears when you can move.";
}

function source(values, wanted) {
  if (!values) return wanted ? "Working out the win chances…" : "Pause to see the win chances.";
  if (values.error) return capital(values.error);
  if (values.exact) return "The win chances are exact, with perfect play from here on.";
  const margin = Math.ceil(100 * Math.max(...values.moves.map((move) => move.margin)));
  return `The win chances are estimates (± ${counted(margin, "point")}), if ${values.estimated_by} played on in every seat. Red moves are clearly worse than the best.`;
}

/** Estimates are too rough to order moves that are close, so the agent's picks order those. */
function adviceTable(game, picked, values) {
  const valueOf = ({ action }) => values?.moves.find((value) => value.action === action);
  const rank = (move) =>
    values?.exact ? move.win_chance : move.chance - 2 * Boolean(move.mistake);
  const moves = picked.map((move) => ({ ...move, ...valueOf(move) }));
  moves.sort((one, other) => rank(other) - rank(one) || other.chance - one.chance);
  const rows = moves.map((move) => {
    const row = h(
      "tr",
      { "data-action": move.action },
      h("th", {}, h("span.move", {}, game.moveLabel(move))),
      h("td.measure", {}, bar(move.win_chance ?? move.chance)),
      values && h("td.value", {}, percent(move.win_chance)),
      h("td.chance", {}, percent(move.chance)),
    );
    return flag(row, { mistake: move.mistake });
  });
  const wins = values && h("th", { title: "The chance of winning after this move" }, "Wins");
  const picks = h("th", { title: "How often the agent would choose this move" }, "Picks");
  const titles = h("tr.titles", {}, h("td"), h("td.measure"), wins, picks);
  return h(".advice", {}, h("table", {}, titles, rows));
}
