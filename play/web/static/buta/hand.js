// The nearest seat's cards, in as many overlapping rows as they need.

import { cardFace, cardName } from "../art/cards.js";
import { fill, flag, h, picture, px, vary } from "../dom.js";

// In card widths: how far apart cards lie at most and at least, and how far apart rows lie.
const [LOOSE, TIGHT, ROW] = [1.08, 0.46, 0.98];
const [CHECK, CROSS] = ["M5.5 10.5l3 3 6-7", "M6.5 6.5l7 7m0-7l-7 7"];

export class Hand {
  #places = new Map();

  constructor(onPlay) {
    this.onPlay = onPlay;
    this.cards = [];
    this.element = h(".hand", { role: "group", "aria-label": "Hand" });
  }

  show(cards, matching) {
    this.cards = cards;
    // A card keeps its element, so that it slides to its new place.
    for (const [card, place] of this.#places) {
      if (!cards.includes(card)) {
        place.remove();
        this.#places.delete(card);
      }
    }
    for (const card of cards.toReversed()) {
      const place = this.#places.get(card) ?? this.#add(card);
      const matches = matching.includes(card);
      flag(place, { matches, safe: !matches });
      place.ariaLabel = `${cardName(card)}, ${matches ? "takes the pile" : "safe"}`;
      fill(place.lastChild, picture("", "0 0 20 20", `<path d="${matches ? CROSS : CHECK}"/>`));
    }
    this.layOut();
  }

  layOut() {
    if (!this.element.isConnected) return; // Most tables have no hand.
    const count = this.cards.length;
    const width = this.placeOf(this.cards[0])?.offsetWidth ?? 1;
    const room = Math.max(this.element.clientWidth - width, 0);
    const rows = Math.ceil(count / (Math.floor(room / (TIGHT * width)) + 1)) || 1;
    const across = Math.ceil(count / rows);
    const apart = Math.min(LOOSE * width, room / Math.max(across - 1, 1));
    // Centred on the table, and not on what the seat beside it leaves, for as long as that fits.
    const beside = this.element.parentNode.clientWidth - this.element.clientWidth;
    const start = Math.max(0, (room - beside - apart * (across - 1)) / 2);
    this.cards.forEach((card, index) => {
      const x = start + apart * (index % across);
      vary(this.placeOf(card), { x: px(x), y: px(ROW * width * Math.floor(index / across)) });
    });
    vary(this.element, { "more-rows": ROW * (rows - 1) });
  }

  placeOf(card) {
    return this.#places.get(card);
  }

  highlight(chosen) {
    for (const [card, place] of this.#places) flag(place, { chosen: card === chosen });
  }

  #add(card) {
    const place = h(
      ".held",
      { role: "button", onclick: () => this.onPlay(card) },
      cardFace(card),
      h("span.mark"),
    );
    this.element.insertBefore(
      place,
      this.placeOf(this.cards[this.cards.indexOf(card) + 1]) ?? null,
    );
    this.#places.set(card, place);
    return place;
  }
}
