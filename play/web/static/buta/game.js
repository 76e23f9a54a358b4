// All that the page round the felt knows of Buta no Shippo. `games.js` describes the members.

import { cardId, FIRST_JOKER, miniCard } from "../art/cards.js";
import { section } from "../coach.js";
import { flag, h, range, vary } from "../dom.js";
import { limit, numberFrom, oneOf } from "../setup.js";
import { counted, percent, sentence } from "../words.js";
import { summary } from "./advice.js";
import { reviewOf } from "./review.js";
import { outcome } from "./stories.js";
import { ButaTable } from "./table.js";

export const buta = {
  name: "buta",
  title: "Buta no Shippo",
  keys: "Left and right choose a card, up and down jump between tail and hand, Space or Enter plays.",
  Table: ButaTable,
  outcome,
  review: reviewOf,
  summary,
  isOthersTurn: ({ view }) => view.seat !== null && view.mover !== view.seat,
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
    numberFrom("ranks", "Ranks", 2, 13, tooFewCards),
    limit("max_turns", "Turn limit when watching", (rules) => 2 * rules.players),
  ],

  moveLabel: (_state, { action, kind }) => (kind === "flip" ? "Flip" : miniCard(action)),

  moveLines(state, [{ type, seat, card }, effect]) {
    const sign = effect?.type === "take" ? "+" : "−";
    const sequel = effect?.cards > 0 && h("b", {}, sign + counted(effect.cards, "card"));
    return [[sentence(state, seat, type), miniCard(card), sequel]];
  },

  facts(state) {
    const { view } = state;
    return [view.tail_size > 0 && odds(view), seenCards(state)];
  },
};

function tooFewCards({ players, suits, ranks, jokers }) {
  const cards = suits * ranks + jokers;
  if (cards >= 2 * players) return null;
  return `That makes ${cards} cards, and ${players} players need at least ${2 * players}.`;
}

function odds({ matches_in_tail: matches, tail_size: size }) {
  const figure = h(
    "p.odds",
    {},
    h("b", {}, percent(matches / size)),
    ` ${matches} of ${size} in the tail`,
  );
  const bar = vary(h("span.bar"), { share: matches / size });
  return section("Chance that the next flip matches", figure, bar);
}

function seenCards({ view, rules }) {
  const suitedCards = range(rules.suits).flatMap((suit) =>
    range(rules.ranks).map((rank) => cardId(suit, rank)),
  );
  const jokers = range(rules.jokers).map((joker) => FIRST_JOKER + joker);
  function cell(card) {
    const unseen = !view.seen.includes(card);
    const element = miniCard(card);
    element.ariaHidden = unseen;
    return flag(element, { unseen });
  }
  const grid = h(".seen", {}, [...suitedCards, ...jokers].map(cell));
  return section(
    `Cards seen: ${view.seen.length} of ${view.deck_size}`,
    vary(grid, { columns: rules.ranks }),
  );
}
