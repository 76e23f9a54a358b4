// The selection in Buta no Shippo, which is a card of the ring or of the hand.

import { Selection } from "../selection.js";
import { announce } from "../words.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** The item at `index`, going round at both ends. */
const wrapped = (items, index) => items.at(index % items.length);

export class ButaSelection extends Selection {
  #ring;
  #hand;
  // Where the selection last was in the ring and in the hand, for the keys to go on from.
  #ringPosition = 0;
  #handIndex = 0;

  constructor(ring, hand) {
    super();
    this.#ring = ring;
    this.#hand = hand;
  }

  get #inHand() {
    return Boolean(this.element?.matches(".held"));
  }

  select(element, source) {
    super.select(element, source);
    if (this.#inHand) this.#handIndex = this.#hand.cards.indexOf(this.#hand.cardAt(element));
    else if (element) this.#ringPosition = this.#ring.places.indexOf(element);
  }

  /** The move for Space. With nothing selected it flips, because the ring's cards are all alike. */
  moveForKey() {
    this.#selectByKeys({ inHand: this.#inHand });
    if (this.#inHand) return { move: "play", which: this.#hand.cardAt(this.element) };
    return { move: "flip", which: this.#ringPosition };
  }

  /** Call this when cards have come, gone or moved. */
  refresh() {
    const { element, source } = this;
    const isGone = element && (!element.isConnected || element.matches(".gap"));
    if (!isGone)
      this.select(element, source); // Its index in the hand may have changed.
    else if (source === "keys") this.#selectByKeys({ inHand: this.#inHand });
    else this.select(null, "mouse");
    this.aimAgain();
  }

  /** Left and right go round the ring or the hand, and up and down jump to the other. */
  arrow(key) {
    if (key in STEPS) this.#selectByKeys({ inHand: this.#inHand, steps: STEPS[key] });
    else this.#selectByKeys({ inHand: !this.#inHand });
    announce(this.#inHand ? this.element.ariaLabel : `Tail, position ${this.#ringPosition + 1}`);
  }

  /** Select the card that is `steps` on from the last one selected in the hand, or in the ring. */
  #selectByKeys({ inHand, steps = 0 }) {
    const { cards } = this.#hand;
    const { remaining, places } = this.#ring;
    if (inHand && cards.length > 0) {
      const index = Math.min(this.#handIndex, cards.length - 1);
      this.select(this.#hand.placeOf(wrapped(cards, index + steps)), "keys");
    } else {
      const next = remaining.findIndex((position) => position >= this.#ringPosition);
      const position = wrapped(remaining, Math.max(next, 0) + steps);
      this.select(places[position] ?? null, "keys");
    }
  }
}
