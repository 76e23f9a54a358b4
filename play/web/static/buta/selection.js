// The card that the keys, or the pointer, have picked out in the ring or the hand.

import { announce } from "../words.js";

export class Selection {
  #inHand = false;
  #position = 0;
  #index = 0;
  // Nothing is highlighted for the keys until one has been used.
  #shown = false;

  constructor(ring, hand) {
    Object.assign(this, { ring, hand });
  }

  get move() {
    return this.#inHand
      ? { move: "play", which: this.hand.cards[this.#index] }
      : { move: "flip", which: this.#position };
  }

  /** Keep to cards that are still there. */
  refresh() {
    const { left } = this.ring;
    this.#position = left.find((position) => position >= this.#position) ?? left[0];
    this.#index = Math.max(0, Math.min(this.#index, this.hand.cards.length - 1));
    this.#inHand &&= this.hand.cards.length > 0;
    const { which } = this.move;
    this.ring.highlight(this.#shown && !this.#inHand ? which : null);
    this.hand.highlight(this.#shown && this.#inHand ? which : null);
  }

  hover(position) {
    this.#shown = false;
    if (position !== null) [this.#inHand, this.#position] = [false, position];
    this.hand.highlight(null);
    this.ring.highlight(position);
  }

  /** Handle an arrow key. The right arrow goes clockwise round the ring. */
  arrow(key) {
    const { left } = this.ring;
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) this.#inHand = !this.#inHand;
    else if (this.#inHand)
      this.#index = (this.#index + by + this.hand.cards.length) % this.hand.cards.length;
    else this.#position = left.at((left.indexOf(this.#position) + by) % left.length);
    this.reveal();
    announce(
      this.#inHand
        ? this.hand.placeOf(this.move.which).ariaLabel
        : `Tail, position ${this.#position + 1}`,
    );
  }

  reveal() {
    this.#shown = true;
    this.refresh();
  }
}
