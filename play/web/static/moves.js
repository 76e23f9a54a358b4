// The list of the last moves, newest first.

import { byId, fill, h } from "./dom.js";

export function showMoves(game, state) {
  const lines = state.history.recent.flatMap(({ events }) => game.moveLines(state, events));
  fill(
    byId("moves-list"),
    lines.toReversed().map((line) => h("li", {}, line)),
    lines.length === 0 && h("li.note", {}, "None yet."),
  );
}
