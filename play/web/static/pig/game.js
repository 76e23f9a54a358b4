// All that the rest of the page knows of Pig.

import { miniCard, RANKS } from "../art/cards.js";
import { section } from "../coach.js";
import { h, range } from "../dom.js";
import { limit, narrow, numberFrom, oneOf, typed } from "../setup.js";
import { capital, letters, seatName, sentence } from "../words.js";
import { dealStory, outcome } from "./stories.js";
import { PigTable } from "./table.js";

const isWord = (text) =>
  /^(\p{L}[\p{L}\p{M}\p{Join_Control}]*)?$/u.test(text) && letters(text).length <= 12;

/** A chance in per cent: one for everybody, or one for each seat with commas between. */
function chances(name, label, { zeroAllowed = true, problem } = {}) {
  const isValid = (chance) => chance <= 1 && (chance > 0 || (zeroAllowed && chance === 0));
  // Without this, 0.07 would be shown as 7.000000000000001.
  const rounded = (number) => Number(number.toPrecision(12));
  return typed(name, `${label} (%)`, {
    show: (value) =>
      [value]
        .flat()
        .map((chance) => rounded(100 * chance))
        .join(", "),
    read(text) {
      const parts = narrow(text)
        .split(/[,;、]/)
        .map((part) => part.replace("%", "").trim());
      const values = parts.map((part) => (part ? rounded(part / 100) : NaN));
      return values.length > 1 ? values : values[0];
    },
    problem(rules) {
      const { players, [name]: value } = rules;
      if (![value].flat().every(isValid))
        return `Type a number ${zeroAllowed ? "from 0 to" : "above 0, up to"} 100.`;
      if (Array.isArray(value) && value.length !== players)
        return `Type one number, or one for each of the ${players} seats.`;
      return problem?.(rules);
    },
  });
}

/** A deal ends when all but one have touched, so it can do without only one CPU's eyes. */
function blindCpus({ players, notice_looking: looking, notice_busy: busy }) {
  const chanceOf = (option, seat) => (Array.isArray(option) ? option[seat] : option);
  const isBlind = (seat) => chanceOf(looking, seat) === 0 && chanceOf(busy, seat) === 0;
  return (
    range(players).slice(1).filter(isBlind).length > 1 &&
    "With both chances at 0 a deal could not end. Raise one of them."
  );
}

export const pig = {
  name: "pig",
  title: "Pig",
  keys: "Left and right choose a card, Space or Enter passes it or draws, T touches your nose.",
  Table: PigTable,
  outcome,
  isOut: ({ view, history }) => history.gone_out.includes(view.seat),
  levelWords: { easy: ": slow and dreamy", hard: ": quick and sharp-eyed" },
  presets: { free: "Free pace", together: "Pass together" },
  controls: [
    numberFrom("players", "Players", 3, 13),
    oneOf("pace", "Pace", [
      ["free", "Free"],
      ["together", "Pass together"],
    ]),
    typed("word", "Word to spell", {
      placeholder: "None: one loss is out",
      read: String,
      problem: ({ word }) => !isWord(word) && "Type up to 12 letters, like PIG.",
    }),
    chances("notice_looking", "A CPU that looks up spots a paw"),
    chances("notice_busy", "A CPU that sorts spots a paw", { problem: blindCpus }),
    chances("speed", "At free pace, a CPU is ready to move", { zeroAllowed: false }),
    oneOf("episode", "The game ends", [
      ["match", "When two are left"],
      ["deal", "After one deal"],
    ]),
    oneOf("time_up", "If CPUs alone pass for 200 ticks", [
      ["smallest_sets", "The smallest sets lose"],
      ["void", "Nobody loses the deal"],
    ]),
    limit("max_cycles", "Tick limit when watching", () => 1),
  ],

  moveLabel: (_state, { action, name }) =>
    action < RANKS.length ? `Pass ${RANKS[action]}` : capital(name),

  moveLines: (state, events) =>
    events.map((event) => {
      if (event.type !== "deal_end")
        return [sentence(state, 0, event.type), "card" in event && miniCard(event.card)];
      const { title, lines } = dealStory(state, event);
      return [h("b", {}, title), h("span.note", {}, lines.join(" "))];
    }),

  facts(state) {
    const { view } = state;
    if (view.over || !view.seats.includes(0)) return [];
    // The deck has as many ranks as there are seats still in.
    const counts = range(view.seats.length).map((rank) =>
      h(
        "li",
        {},
        h("b", {}, RANKS[rank]),
        count("in", view.times_received[rank]),
        count("out", view.times_passed[rank]),
      ),
    );
    const labels = ["In", "Out"].map((label) => h("span", {}, label));
    const legend = h("li.legend", { "aria-hidden": "true" }, labels);
    const title = `Cards seen in this deal: ${seatName(state, 0)}`;
    return section(title, h("ul.traffic", {}, legend, counts));
  },
};

/** How often a rank has come in or gone out. The label is for screen readers. */
function count(direction, times) {
  return h("span", { role: "img", "aria-label": `${times} ${direction}` }, times || "·");
}
