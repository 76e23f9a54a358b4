// The nearest seat's cards and buttons, and what the player means to do with them next.
//
// A press does not make a move at once. It makes a wish, which is played at the end of the first
// tick that allows it.

import { cardBack, cardFace, cardName } from "../art/cards.js";
import { fill, flag, h, range } from "../dom.js";
import { keep, tab } from "../memory.js";
import { Selection } from "../selection.js";
import { playSound } from "../sound.js";
import { announce } from "../words.js";
import { Nose } from "./nose.js";
import { byRank, isFourOfAKind } from "./ranks.js";

const SLOTS = 4;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const noCards = () => Array(SLOTS).fill(null);
// `pass` is the card to pass, if there is one.
const noWishes = () => ({ pass: null, draw: false, touch: false });

export class Hands {
  // These three outlast a reload. A card stays in its slot, and the next card takes the empty one.
  #deal = tab.kept.hands?.deal;
  #cards = tab.kept.hands?.cards ?? noCards();
  #wish = tab.kept.hands?.wish ?? noWishes();
  #selection = new Selection();
  #nose = new Nose(() => this.#touch());

  /** `ready()` says whether the player may act, and `onWish()` is told when they have. */
  constructor(ready, onWish) {
    Object.assign(this, { ready, onWish });
    const button = (label, onclick) => h(".slot", { role: "button", "aria-label": label, onclick });
    const labelled = (className, place, label) =>
      h(`.side.${className}`, {}, place, h("span", { "aria-hidden": "true" }, label));
    this.slots = range(SLOTS).map((slot) => button("", () => this.#tapCard(slot)));
    this.passed = h(".slot", { role: "img" });
    this.waiting = button("Draw", () => this.#tapDraw());
    const four = h(".four", {}, this.slots);
    this.#selection.follow(four, ({ target }) => (ready() ? target.closest(".slot") : null));
    this.parts = [
      labelled("passed", this.passed, "Passed"),
      four,
      labelled("waiting", this.waiting, "Draw"),
      this.#nose.element,
    ];
  }

  show(view, hand, cardOnRight) {
    this.view = view;
    if (view.deal !== this.#deal) {
      this.#deal = view.deal;
      this.#cards = noCards();
      this.#wish = noWishes();
    }
    if (!hand.includes(this.#wish.pass)) this.#wish.pass = null;
    this.#arrange(hand);
    this.slots.forEach((slot, index) => {
      const card = this.#cards[index];
      put(slot, card, () => cardFace(card));
      slot.ariaLabel = card === null ? "Empty" : `Pass the ${cardName(card)}`;
    });
    this.#showPassed(view);
    put(this.waiting, cardOnRight ? "back" : null, cardBack);
    this.waiting.ariaLabel = cardOnRight ? "Draw the waiting card" : "No card is waiting";
    flag(this.waiting, { inviting: view.can_draw });
    this.#wishesChanged();
  }

  get cards() {
    return this.#cards.filter((card) => card !== null);
  }

  /** Where a card's flight starts or ends. One that is not shown flies from near the middle. */
  slotOf(card) {
    return this.slots[this.#cards.indexOf(card)] ?? this.slots[1];
  }

  /** The wish that can come true in the next tick, if any. */
  get move() {
    const { pass, draw, touch } = this.#wish;
    if (touch && this.view.can_touch) return { move: "touch" };
    if (this.view.can_pass && this.view.hand.includes(pass)) return { move: "pass", which: pass };
    return draw && this.view.can_draw ? { move: "draw" } : null;
  }

  /** Whether the lock keeps the player from a touch that the rules allow. */
  get lockedOut() {
    return this.view.can_touch && !this.#wish.touch && this.#nose.hindered;
  }

  /** The server has played the move that was sent, and has left the player with `hand`. */
  played({ move, which }, hand) {
    if (move === "touch") this.#wish.touch = false;
    if (move === "draw") {
      this.#wish.draw = false;
      // The card was chosen before the player could see that it would be one of four of a kind.
      if (isFourOfAKind(hand)) this.#wish.pass = null;
    }
    if (move === "pass" && !hand.includes(which)) {
      // A card that was tapped while this one was on its way was meant to go in its place.
      if (this.#wish.pass !== which) announce(`Too late: the ${cardName(which)} has gone.`);
      this.#wish.pass = null;
    }
  }

  forgetWishes() {
    this.#wish = noWishes();
  }

  /** Handle a key, and say whether it was one of these. */
  press(key, repeated) {
    const chosen = this.slots.indexOf(this.#selection.element);
    if (key in ARROWS) this.#announceSlot(chosen < 0 ? 0 : (chosen + ARROWS[key] + SLOTS) % SLOTS);
    // A key that is held down makes only one move.
    else if (repeated) return key !== "Tab";
    else if (key === "t" || key === "n") this.#touch();
    else if (key === "d" || key === "ArrowDown") this.#draw();
    else if (key === "Escape" || key === "Backspace") this.#takeBack({ pass: null, draw: false });
    else if (/^[1-4]$/.test(key)) this.#selectAndPass(Number(key) - 1);
    else if (key === " " || key === "Enter") this.#goOn(chosen);
    else return false;
    return true;
  }

  #arrange(hand) {
    this.#cards = this.#cards.map((card) => (hand.includes(card) ? card : null));
    const newCards = hand.filter((card) => !this.#cards.includes(card));
    for (const card of byRank(newCards)) this.#cards[this.#cards.indexOf(null)] = card;
  }

  /** Once the player has touched, a card on their left may be one that slid by face down. */
  #showPassed({ passed, gaps }) {
    if (passed === null) put(this.passed, gaps[0] ? "back" : null, cardBack);
    else put(this.passed, passed, () => cardFace(passed));
    this.passed.ariaLabel = `Your passed card: ${passed === null ? "none" : cardName(passed)}`;
  }

  #announceSlot(slot) {
    this.#selection.select(this.slots[slot]);
    announce(this.slots[slot].ariaLabel);
  }

  #selectAndPass(slot) {
    this.#selection.select(this.slots[slot]);
    this.#pass(slot);
  }

  /** Space passes the selected card, or draws if that is done. With none selected it selects one. */
  #goOn(slot) {
    if (this.view.hand.length < SLOTS || this.#isWished(slot)) this.#draw();
    else if (slot < 0) this.#announceSlot(0);
    else this.#pass(slot);
  }

  #isWished(slot) {
    return this.#wish.pass !== null && this.#cards[slot] === this.#wish.pass;
  }

  #tapCard(slot) {
    if (this.#isWished(slot)) this.#takeBack({ pass: null });
    else this.#pass(slot);
  }

  #tapDraw() {
    if (this.#wish.draw) this.#takeBack({ draw: false });
    else this.#draw();
  }

  #takeBack(changes) {
    if (this.#wish.pass !== null || this.#wish.draw) announce("Taken back.");
    Object.assign(this.#wish, changes);
    this.#wishesChanged();
  }

  get #needsCard() {
    const { pace, hand } = this.view;
    return pace === "free" && (hand.length < SLOTS || this.#wish.pass !== null);
  }

  get #mayAct() {
    return this.ready() && !this.view.touched.includes(this.view.seat);
  }

  /** With three cards in hand, the wish waits until the fourth has been drawn. */
  #pass(slot) {
    if (this.#mayAct && this.#cards[slot] !== null) this.#want({ pass: this.#cards[slot] });
  }

  #draw() {
    if (this.#mayAct && this.#needsCard) this.#want({ draw: true });
  }

  #touch() {
    if (!this.#mayAct) return;
    if (this.view.can_touch && !this.#nose.locked) {
      playSound("touch");
      this.#want({ touch: true });
    } else this.#nose.lock();
  }

  #want(changes) {
    Object.assign(this.#wish, changes);
    this.#wishesChanged();
    this.onWish();
  }

  #wishesChanged() {
    if (!this.#needsCard) this.#wish.draw = false;
    for (const [index, slot] of this.slots.entries()) flag(slot, { wished: this.#isWished(index) });
    flag(this.waiting, { wished: this.#wish.draw });
    const touched = this.view.touched.includes(this.view.seat);
    flag(this.#nose.element, { pressed: this.#wish.touch || touched });
    keep({ hands: { deal: this.#deal, cards: this.#cards, wish: this.#wish } });
  }
}

/** Replace a slot's card only when it changes: a click is lost if its target goes away. */
function put(slot, content, draw) {
  const holds = String(content ?? "");
  if (slot.dataset.holds !== holds) fill(slot, content !== null && draw());
  slot.dataset.holds = holds;
}
