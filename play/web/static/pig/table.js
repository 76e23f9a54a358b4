// The table of Pig. `driver.js` says what its methods are for.

import { cardName } from "../art/cards.js";
import { mascot } from "../art/mascot.js";
import { fill, flag, h } from "../dom.js";
import { bounce, fly, sleep, spot } from "../motion.js";
import { announce, listed, report, sentence } from "../words.js";
import { Circle } from "./circle.js";
import { Hands } from "./hands.js";
import { dealStory, outcome } from "./stories.js";

// How long a tick lasts at each speed, in milliseconds.
const TICK = [2400, 1500, 950, 650, 420, 220, 60];
// After this many ticks without a move of the player's, the game waits for them.
const IDLE_TICKS = 150;
// A key that was meant for the race must not dismiss its result.
const DEAF_MS = 600;

export class PigTable {
  // When the next tick may be played. It is played a tick's length later at the latest.
  #opens = 0;
  #sent = null;
  #idleTicks = 0;
  #banner = null;
  #lastDeal = null;

  constructor(host, state) {
    Object.assign(this, { host, state, circle: new Circle(host, state) });
    this.hands = new Hands(() => this.playing && !this.#banner && !this.state.finished, host.wake);
    this.speech = h(".banner");
    this.circle.element.append(h(".centre", {}, this.speech, mascot()));
    const near = h(".near", {}, this.circle.seats[0].element, this.hands.parts);
    this.element = h(`.table.${state.view.pace}`, {}, this.circle.element, near);
    report(dealLine(state));
    if (this.playing && !state.finished) {
      this.#hold(
        state.step ? "Welcome back" : "Ready?",
        "Collect four of a kind, and watch those noses.",
        state.step ? "Go on" : "Start",
      );
    }
  }

  get playing() {
    return this.state.view.seats.includes(this.state.view.seat);
  }

  get #tick() {
    return TICK[this.host.speed() - 1];
  }

  draw(state) {
    if (state.step !== this.state.step) {
      this.#lastDeal = null;
      report(dealLine(state));
    }
    this.state = state;
    const { view, loser } = this.#lastDeal ?? state;
    const onRight = view.seats.includes(0) ? view.seats.at(-1) : null;
    this.circle.show(state, view, loser, onRight);
    this.hands.show(view, view.hands?.[0] ?? view.hand, view.gaps[onRight]);
    flag(this.element, { playing: view.seats.includes(view.seat) && !state.finished });
    if (state.finished) fill(this.speech);
  }

  async tell(state) {
    const before = this.state;
    const now = performance.now();
    // A card moves at once, but that does not bring the tick after it forward.
    this.#opens = ["pass", "draw"].includes(this.#sent)
      ? Math.max(this.#opens + this.#tick, now)
      : now;
    this.#idleTicks = this.#sent === "wait" ? this.#idleTicks + 1 : 0;
    if (this.#sent) this.hands.forget([this.#sent]);
    this.state = state;
    const end = state.view.events.find((event) => event.type === "deal_end");
    if (end) return this.#endDeal(before.view, end);
    const leaving = state.view.events.map((event) => this.#handSpot(event));
    this.draw(state);
    state.view.events.forEach((event, index) => this.#animate(event, leaving[index]));
    this.#announce(before.view);
    if (this.#idleTicks >= IDLE_TICKS)
      this.#hold("Still there?", "The table is waiting for you.", "Go on");
  }

  next() {
    if (this.#banner) return null;
    const move = this.hands.move?.move;
    const due = move === "touch" ? 0 : this.#opens + (move ? 0 : this.#tick);
    return { delay: Math.max(0, due - performance.now()) };
  }

  move() {
    const move = this.playing ? (this.hands.move ?? { move: "wait" }) : null;
    this.#sent = move?.move;
    return move;
  }

  press(key, repeated) {
    if (this.#banner && (key === " " || key === "Enter")) {
      if (!repeated && performance.now() >= this.#banner.hearsFrom) this.#release();
      return true;
    }
    return this.playing && this.hands.press(key);
  }

  outcome() {
    return outcome(this.state);
  }

  /** The engine has dealt again already, so the last moment of the old deal is pieced together. */
  async #endDeal(before, end) {
    const { view } = this.state;
    const touches = view.events
      .filter((event) => event.type === "touch")
      .map((event) => event.seat);
    this.#lastDeal = {
      loser: end.loser,
      view: { ...before, losses: view.losses, touched: [...before.touched, ...touches] },
    };
    this.hands.forget();
    this.draw(this.state);
    const { title, detail } = dealStory(this.state, end, touches.includes(end.loser));
    report(`${title} ${detail}`);
    if (end.loser !== null) bounce(this.circle.seats[end.loser].portrait);
    if (before.seats.includes(view.seat) && !view.over) {
      return this.#hold(title, detail, this.playing ? "Next deal" : "Watch the rest", DEAF_MS);
    }
    this.#say(title, detail);
    await sleep(Math.min(2.5 * this.#tick, 2400));
    if (this.element.isConnected) this.#clear();
  }

  #say(title, detail, button) {
    fill(this.speech, h("h2", {}, title), h("p", {}, detail), button);
  }

  /** Stop the clock until the player is ready. */
  #hold(title, detail, label, deafMs = 0) {
    this.#banner = { hearsFrom: performance.now() + deafMs };
    this.#say(title, detail, h("button.primary", { onclick: () => this.#release() }, label));
    announce(`${label}: press Enter.`);
  }

  #release() {
    this.#clear();
    this.element.closest("[tabindex]").focus({ preventScroll: true });
    if (this.playing) announce(`Your hand: ${listed(this.hands.cards.map(cardName))}.`);
    this.host.wake();
  }

  #clear() {
    [this.#banner, this.#lastDeal, this.#idleTicks, this.#opens] = [
      null,
      null,
      0,
      performance.now(),
    ];
    fill(this.speech);
    this.draw(this.state);
    if (!this.state.view.over) report(dealLine(this.state));
  }

  #handSpot({ seat, card }) {
    if (seat === 0) return spot(this.hands.slotOf(card));
    const fan = this.circle.fans[seat];
    return spot(fan, { width: fan.getBoundingClientRect().height / 1.4 });
  }

  /** The place on the left of `seat` where its passed card waits. */
  #gap(seat) {
    const { seats } = this.state.view;
    if (seat === 0) return this.hands.passed;
    return seats[0] === 0 && seat === seats.at(-1) ? this.hands.waiting : this.circle.gaps[seat];
  }

  #animate(event, leaving) {
    const { type, seat, card = null } = event;
    const { seats, pace, events } = this.state.view;
    const ms = Math.min(0.6 * this.#tick, 380);
    const rightOf = (among) => among.at(among.indexOf(seat) - 1);
    const toGap = (from) =>
      fly(card, from, spot(this.#gap(seat)), ms, { hiding: this.#gap(seat).firstChild });
    if (type === "slide") toGap(spot(this.#gap(rightOf(seats))));
    else if (type === "pass" && pace === "free") toGap(leaving);
    else if (type === "draw") {
      const passes = events.filter((other) => other.type === "pass");
      const giver = rightOf(passes.map((pass) => pass.seat));
      const from =
        pace === "free" ? spot(this.#gap(rightOf(seats))) : this.#handSpot({ seat: giver });
      const hiding = seat === 0 ? this.hands.slotOf(card).firstChild : null;
      fly(card, from, this.#handSpot(event), ms, { hiding, turn: seat === 0 });
    }
  }

  /** What a sighted player has to spot is said only to screen readers. */
  #announce(before) {
    const { view } = this.state;
    for (const { type, seat, card } of view.events) {
      if (type === "touch")
        announce(
          `${sentence(this.state, seat, "touch")} ${seat === view.seat ? "your" : "its"} nose.`,
        );
      else if (seat === view.seat && type !== "slide")
        announce(`You ${type} the ${cardName(card)}.`);
    }
    if (view.can_draw && !before.can_draw) announce("A card is waiting.");
    if (view.can_touch && !view.touched.length && !before.can_touch) announce("Four of a kind!");
  }
}

function dealLine(state) {
  const { deal, dealer, over } = state.view;
  return over ? "The game is over." : `Deal ${deal + 1}. ${sentence(state, dealer, "deal")}.`;
}
