// The coach panel: the game's own facts, and what a chosen agent would do.

import { byId, fill, h, vary } from "./dom.js";
import { percent, seatName } from "./words.js";

export const section = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);
export const bar = (share) => vary(h("span.bar"), { share });

export function showCoach(game, state) {
  fill(byId("coach-facts"), game.facts(state));
  fill(byId("coach-advice"), adviceList(game, state));
}

function adviceList(game, state) {
  const { advice } = state;
  if (!advice)
    return h(
      "p.hint",
      {},
      state.finished ? "The game is over." : "Its advice appears when you can move.",
    );
  if (advice.error) return h("p.hint", {}, advice.error);
  const line = (move) =>
    h(
      "li",
      {},
      h("span.move", {}, game.moveLabel(move)),
      bar(move.chance),
      h("span.chance", {}, percent(move.chance)),
    );
  return [
    state.view.seat === null && h("p.hint", {}, `In the place of ${seatName(state, advice.seat)}:`),
    h("ol.advice", {}, advice.moves.toSorted((one, other) => other.chance - one.chance).map(line)),
  ];
}
