// The nearest seat's cards, in as many overlapping rows as they need.

import { cardFace, cardName } from "../art/cards.js";
import { fill, flag, h, picture, px, vary } from "../dom.js";

// These four are in card widths.
const CARD_HEIGHT = 1.4;
const WIDEST_SPACING = 1.08;
const NARROWEST_SPACING = 0.46;
const ROW_SPACING = 0.98;
const SMALLEST_CARD_PX = 22;
// A finger cannot be trusted to hit a narrower strip of a card than this.
const FINGER_PX = 44;
const CHECK = "M5.5 10.5l3 3 6-7";
const CROSS = "M6.5 6.5l7 7m0-7l-7 7";

export class Hand {
  element = h(".hand", { role: "group", "aria-label": "Hand" });
  cards = [];
  // Whether so little of each card shows that a tap could easily hit its neighbour.
  crowded = false;
  // The element of each card. A card keeps it, so that it slides to its new place.
  #places = new Map();

  show(cards, matching) {
    this.cards = cards;
    for (const [card, place] of this.#places) {
      if (!cards.includes(card)) {
        place.remove();
        this.#places.delete(card);
      }
    }
    // The last card comes first, because a new card is inserted before the one that follows it.
    for (const card of cards.toReversed()) {
      const place = this.#places.get(card) ?? this.#add(card);
      const matches = matching.includes(card);
      flag(place, { matches, safe: !matches });
      place.ariaLabel = `${cardName(card)}, ${matches ? "takes the pile" : "safe"}`;
      fill(place.lastChild, picture("", "0 0 20 20", `<path d="${matches ? CROSS : CHECK}"/>`));
    }
    this.layOut();
  }

  /** Use the largest cards with which all the rows fit the height that the style sheet allows. */
  layOut() {
    if (!this.element.isConnected) return; // Rules without a hand never attach this element.
    const style = getComputedStyle(this.element);
    const maxHeight = parseFloat(style.maxHeight);
    let width = parseFloat(style.getPropertyValue("--largest"));
    while (width > SMALLEST_CARD_PX && this.#arrange(width).height > maxHeight) width -= 1;

    const { room, perRow, spacing, height } = this.#arrange(width);
    // The cards are centred on the felt, and not on the room beside the seat, while that fits.
    const seatWidth = this.element.parentNode.clientWidth - this.element.clientWidth;
    const start = Math.max(0, (room - seatWidth - spacing * (perRow - 1)) / 2);
    for (const [index, card] of this.cards.entries()) {
      const x = start + spacing * (index % perRow);
      const y = ROW_SPACING * width * Math.floor(index / perRow);
      vary(this.placeOf(card), { x: px(x), y: px(y) });
    }
    vary(this.element, { card: px(width), height: px(height) });
    this.crowded = Math.min(spacing, width) < FINGER_PX;
  }

  /** How cards of this `width` would lie. `room` is the range of their left edges. */
  #arrange(width) {
    const room = Math.max(this.element.clientWidth - width, 0);
    const mostPerRow = Math.floor(room / (NARROWEST_SPACING * width)) + 1;
    const rows = Math.max(Math.ceil(this.cards.length / mostPerRow), 1);
    const perRow = Math.ceil(this.cards.length / rows);
    const spacing = Math.min(WIDEST_SPACING * width, room / Math.max(perRow - 1, 1));
    return { room, perRow, spacing, height: width * (CARD_HEIGHT + ROW_SPACING * (rows - 1)) };
  }

  placeOf(card) {
    return this.#places.get(card);
  }

  cardAt(place) {
    return this.cards.find((card) => this.placeOf(card) === place);
  }

  #add(card) {
    const place = h(".held", { role: "button" }, cardFace(card), h("span.mark"));
    const nextCard = this.cards[this.cards.indexOf(card) + 1];
    this.element.insertBefore(place, this.placeOf(nextCard) ?? null);
    this.#places.set(card, place);
    return place;
  }
}
