// The card that ends a game.

import { face } from "./art/faces.js";
import { flag, h } from "./dom.js";
import { confetti } from "./motion.js";
import { report, seatName } from "./words.js";

/** `rows` are `{seat, place, detail, won, lost}`, best first. */
export function resultCard(host, state, { title, summary, rows = [] }) {
  const line = ({ seat, place, detail, won, lost }) => {
    const name = h("b", {}, seatName(state, seat));
    const row = h(
      "li",
      { "data-seat": seat },
      h("span.place", {}, place),
      face(seat),
      name,
      h("span.detail", {}, detail),
    );
    return flag(row, { won, lost, sad: lost });
  };
  const card = h(
    "section.result",
    { "aria-label": "Result" },
    h("h2", {}, title),
    h("p", {}, summary),
    h("ol", {}, rows.map(line)),
    h(
      ".buttons",
      {},
      h("button", { onclick: () => (card.hidden = true) }, "See the table"),
      h("button", { onclick: host.save }, "Save replay"),
      h(
        "button.primary",
        { onclick: host.again },
        host.replaying ? "From the start" : "Play again",
      ),
    ),
  );
  report(`${title} ${summary}`);
  if (rows.some(({ seat, won }) => won && seat === state.view.seat)) confetti();
  return card;
}

export const UNFINISHED = {
  title: "The game stops here.",
  summary: "It was not played to the end.",
};
