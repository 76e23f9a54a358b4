// All that the page round the table knows of Buta no Shippo.

import { FIRST_JOKER, miniCard } from "../art/cards.js";
import { bar, section } from "../coach.js";
import { flag, h, range, vary } from "../dom.js";
import { numberFrom, oneOf, typed } from "../setup.js";
import { percent, seatName } from "../words.js";
import { ButaTable } from "./table.js";

export const buta = {
  name: "buta",
  title: "Buta no Shippo",
  keys: "Left and right choose a card, up and down jump between tail and hand, Space or Enter plays.",
  Table: ButaTable,
  presets: { standard: "Standard", suit_only: "Suit only", hand: "Play from hand" },
  controls: [
    numberFrom("players", "Players", 2, 5),
    oneOf("match", "A match is", [
      ["suit_or_rank", "The same suit or rank"],
      ["suit", "The same suit"],
    ]),
    oneOf("hand", "Taken cards", [
      [false, "Are only counted"],
      [true, "Can be played"],
    ]),
    oneOf("jokers", "Jokers", [
      [0, "None"],
      [2, "Two"],
    ]),
    oneOf("after_take", "After a take", [
      ["next", "The next player goes"],
      ["again", "The taker goes again"],
    ]),
    numberFrom("suits", "Suits", 2, 4),
    numberFrom("ranks", "Ranks", 2, 13),
    typed("max_turns", "Turn limit when watching", undefined, { inputmode: "numeric" }),
  ],

  moveLabel: ({ action, name }) => (name === "flip" ? "Flip" : ["Play ", miniCard(action)]),

  facts(state) {
    const { view } = state;
    return [
      view.tail_size > 0 && odds(view),
      seenCards(state),
      state.rules.hand && view.hands && hands(state),
    ];
  },
};

function odds({ matches_in_tail: matches, tail_size: size }) {
  const figure = h(
    "p.odds",
    {},
    h("b", {}, percent(matches / size)),
    ` ${matches} of ${size} in the tail`,
  );
  return section("Chance that the next flip matches", figure, bar(matches / size));
}

function seenCards({ view, rules }) {
  const deck = range(rules.suits).flatMap((suit) =>
    range(rules.ranks).map((rank) => 13 * suit + rank),
  );
  const cell = (card) => {
    const seen = view.seen.includes(card);
    return flag(Object.assign(miniCard(card), { ariaHidden: !seen }), { unseen: !seen });
  };
  const grid = h(
    ".seen",
    {},
    [...deck, ...range(rules.jokers).map((joker) => FIRST_JOKER + joker)].map(cell),
  );
  return section(
    `Cards seen: ${view.seen.length} of ${view.deck_size}`,
    vary(grid, { columns: rules.ranks }),
  );
}

function hands(state) {
  const line = (hand, seat) =>
    h(".open-hand", {}, h("b", {}, seatName(state, seat)), hand.map(miniCard));
  return section("Hands", state.view.hands.map(line));
}
