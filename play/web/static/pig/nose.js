// The button that touches the player's nose, and the lock that follows a press that came too soon.

import { h } from "../dom.js";
import { announce } from "../words.js";

// The animation `drain` in pig-hands.css lasts as long.
const LOCK_MS = 1000;
// A player needs about this long to see that the lock has ended, and to press again.
const REACTION_MS = 500;

export class Nose {
  #label = h("span", {}, "Touch nose");
  #timer = null;
  #unlockedAt = -Infinity;

  constructor(onPress) {
    const attributes = { onclick: onPress, "data-instant": true };
    this.element = h("button.nose", attributes, h("span.snout"), this.#label);
  }

  get locked() {
    return this.#timer !== null;
  }

  /** Whether the lock has left the player no fair chance to touch by now. */
  get hindered() {
    return this.locked || performance.now() - this.#unlockedAt < REACTION_MS;
  }

  /** A press during the lock starts it again, or hammering would cost only half a second. */
  lock() {
    if (!this.locked) announce("Too soon! Locked for a second.");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#unlock(), LOCK_MS);
    this.#show();
    for (const animation of this.element.getAnimations({ subtree: true }))
      animation.currentTime = 0;
  }

  #unlock() {
    this.#timer = null;
    this.#unlockedAt = performance.now();
    this.#show();
  }

  #show() {
    this.element.ariaDisabled = this.locked;
    this.#label.textContent = this.locked ? "Too soon!" : "Touch nose";
  }
}
