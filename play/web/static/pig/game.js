// All that the page round the table knows of Pig.

import { RANKS } from "../art/cards.js";
import { section } from "../coach.js";
import { h, range } from "../dom.js";
import { numberFrom, oneOf, typed } from "../setup.js";
import { capital, seatName } from "../words.js";
import { PigTable } from "./table.js";

/** One number, or one for each seat with commas between. */
function chances(text) {
  const values = text
    .split(",")
    .map((part) => (part.trim() && Number.isFinite(+part) ? +part : part));
  return values.length > 1 ? values : values[0];
}

export const pig = {
  name: "pig",
  title: "Pig",
  keys: "Left and right choose a card, Space or Enter passes it or draws, T touches your nose.",
  Table: PigTable,
  presets: { free: "Free pace", together: "Pass together" },
  controls: [
    numberFrom("players", "Players", 3, 13),
    oneOf("pace", "Pace", [
      ["free", "Free"],
      ["together", "Pass together"],
    ]),
    typed("word", "Word to spell", undefined, {
      placeholder: "None: one loss is out",
      maxlength: 12,
    }),
    typed("notice_looking", "Chance to notice, looking", chances),
    typed("notice_busy", "Chance to notice, busy", chances),
    typed("speed", "Chance of ready hands", chances),
    typed("max_cycles", "Tick limit when watching", undefined, { inputmode: "numeric" }),
  ],

  moveLabel: ({ action, name }) =>
    action < RANKS.length ? `Pass ${RANKS[action]}` : capital(name),

  facts(state) {
    const { view } = state;
    if (view.over || !view.seats.includes(0)) return [];
    const ranks = range(view.seats.length);
    const row = (label, tag, values) =>
      h(
        "tr",
        {},
        h("th", {}, label),
        ranks.map((rank) => h(tag, {}, values[rank] || "·")),
      );
    const rows = [
      row("", "th", RANKS),
      row("In", "td", view.times_received),
      row("Out", "td", view.times_passed),
    ];
    return section(`Cards seen in this deal: ${seatName(state, 0)}`, h("table.traffic", {}, rows));
  },
};
