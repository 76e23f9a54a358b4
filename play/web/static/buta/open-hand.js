// A far seat's cards, for a spectator. They are written as a line for each suit, as in a diagram of
// bridge, which keeps even a large hand readable on a phone.

import { cardName, FIRST_JOKER, RANKS, rankOf, SUIT_SIGNS, suitOf } from "../art/cards.js";
import { fill, h } from "../dom.js";
import { listed } from "../words.js";

export class OpenHand {
  element = h(".open-hand", { role: "img" });
  #signs;

  constructor({ suits }) {
    this.#signs = SUIT_SIGNS.slice(0, suits);
  }

  show(cards) {
    const shown = (card, text) => h("span", { "data-card": card }, text);
    const lines = this.#signs.map((sign, suit) => {
      const ofSuit = cards.filter((card) => suitOf(card) === suit);
      const ranks = ofSuit.map((card) => shown(card, RANKS[rankOf(card)]));
      return h("p", {}, h("span", {}, sign), ranks);
    });
    const jokers = cards.filter((card) => card >= FIRST_JOKER).map((card) => shown(card, "Joker"));
    fill(this.element, lines, jokers.length > 0 && h("p.jokers", {}, jokers));
    this.element.ariaLabel = `Hand: ${listed(cards.map(cardName)) || "empty"}`;
  }
}
