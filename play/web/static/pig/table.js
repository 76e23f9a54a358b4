// The felt of Pig. `driver.js` says what its methods are for.

import { cardName } from "../art/cards.js";
import { mascot } from "../art/mascot.js";
import { focusGame } from "../dialogs.js";
import { fill, flag, h, range } from "../dom.js";
import { keep, tab } from "../memory.js";
import { bounce, fly, spot } from "../motion.js";
import { playSound } from "../sound.js";
import { announce, listed, report, sentence } from "../words.js";
import { Circle } from "./circle.js";
import { Hands } from "./hands.js";
import { dealStory } from "./stories.js";

// How long a tick lasts at each speed, in milliseconds.
const TICK = [2400, 1500, 950, 650, 420, 220, 60];
// After this many ticks without a move of the player's, the game waits for them.
const IDLE_TICKS = 150;
// A spectator gets this many ticks to read a deal's result.
const READING_TICKS = 4;
const LONGEST_FLIGHT_MS = 380;
// A card's height over its width.
const CARD_RATIO = 1.4;

export class PigTable {
  #hasMoved = false;
  // The player's part of the step that is being played, as `{move, which}`.
  #sent = null;
  #idleTicks = 0;
  // The button that lets the game go on, while a banner holds it.
  #banner = null;
  // While a deal's result is shown: `{end, view}`, its last event and its last moment.
  #lastDeal = null;

  constructor(host, state) {
    Object.assign(this, { host, state, circle: new Circle(host, state) });
    this.hands = new Hands(() => this.playing && !this.#banner && !this.state.finished, host.wake);
    this.speech = h(".banner");
    this.seats = this.circle.seats;
    this.circle.element.append(h(".centre", {}, mascot()));
    const near = h(".near", {}, this.seats[0].element, this.hands.parts, this.speech);
    this.element = h(`.table.${state.view.pace}`, {}, this.circle.element, near);
    report(dealLine(state));
    if (dealEnd(state) && tab.kept.readUpTo !== state.step) this.#endDeal(standInView(state));
    else if (this.playing && !state.finished) {
      this.#hold(
        state.step ? "Welcome back" : "Ready?",
        ["Collect four of a kind, and never be the last to touch your nose."],
        state.step ? "Go on" : "Start",
      );
    }
  }

  get playing() {
    return this.state.view.seats.includes(this.state.view.seat);
  }

  get behind() {
    return Boolean(this.#banner || (this.#lastDeal && !this.state.finished));
  }

  get hint() {
    const isNew = this.playing && !this.#hasMoved && !this.#banner && this.state.view.deal === 0;
    return isNew && "Tap a card to pass it. Four alike, or a paw? Touch your nose.";
  }

  get #tick() {
    return TICK[this.host.speed() - 1];
  }

  draw(state) {
    const givenUp = state.finished && !state.view.over;
    if (state.step !== this.state.step || givenUp) {
      this.#dropBanner(state);
      report(dealLine(state));
    }
    this.state = state;
    const { view, end } = this.#lastDeal ?? state;
    const onRight = view.seats.includes(0) ? view.seats.at(-1) : null;
    this.circle.show(state, view, end, onRight);
    this.hands.show(view, view.hands?.[0] ?? view.hand, view.gaps[onRight]);
    flag(this.element, { playing: view.seats.includes(view.seat) && !state.finished });
  }

  tell(state) {
    const before = this.state;
    if (this.#sent) this.#noteOwnMove(this.#sent, state.view.hand);
    this.state = state;
    const end = dealEnd(state);
    if (end) {
      if (end.loser !== null) bounce(this.seats[end.loser].portrait);
      if (this.#sent) playSound(end.loser === state.view.seat ? "oink" : "card");
      return this.#endDeal(before.view);
    }
    const leaving = state.view.events.map((event) => this.#handSpot(event));
    this.draw(state);
    for (const [index, event] of state.view.events.entries()) this.#animate(event, leaving[index]);
    this.#announce(before.view);
    if (this.#idleTicks >= IDLE_TICKS)
      this.#hold("Still there?", ["The game is waiting for you."], "Go on");
  }

  /** Every tick lasts the same time. What the player does meanwhile is played at its end. */
  next() {
    if (this.#banner) return null;
    if (this.#lastDeal) return { delay: READING_TICKS * this.#tick, instead: () => this.#clear() };
    return { delay: this.#tick };
  }

  move() {
    this.#sent = this.playing ? (this.hands.move ?? { move: "wait" }) : null;
    this.#noteLock();
    return this.#sent;
  }

  press(key, repeated) {
    if (this.#banner && (key === " " || key === "Enter")) {
      if (!repeated) this.#banner.click();
      return true;
    }
    return this.playing && !this.state.finished && this.hands.press(key, repeated);
  }

  #noteOwnMove(sent, hand) {
    this.#idleTicks = sent.move === "wait" ? this.#idleTicks + 1 : 0;
    if (sent.move !== "wait") this.#hasMoved = true;
    if (sent.move === "pass" || sent.move === "draw") playSound("card");
    this.hands.played(sent, hand);
  }

  /** A lost deal is blamed on the lock only if that was in the way in the deal's last tick. */
  #noteLock() {
    const { deal } = this.state.view;
    const earlierDeals = (tab.kept.lockedIn ?? []).filter((other) => other !== deal);
    keep({ lockedIn: this.hands.lockedOut ? [...earlierDeals, deal] : earlierDeals });
  }

  /** The engine has dealt again already, so the last moment of the old deal is pieced together. */
  #endDeal(before) {
    const { view } = this.state;
    const end = dealEnd(this.state);
    const lastMoment = {
      ...before,
      losses: view.losses,
      seats: view.over ? view.seats : before.seats,
      touched: end.touches.flat(),
    };
    this.#lastDeal = { end, view: lastMoment };
    this.hands.forgetWishes();
    this.draw(this.state);
    const { title, lines } = dealStory(this.state, end);
    report(title, lines.join(" "));
    if (!before.seats.includes(view.seat)) return this.#say(title, lines);
    if (view.over) this.#hold(title, lines, "See the result");
    else this.#hold(title, lines, this.playing ? "Next deal" : "Watch the rest");
  }

  /** The banner takes the place of the hand, so it covers no seat on any screen. */
  #say(title, lines, buttons) {
    const paragraphs = lines.map((line) => h("p", {}, line));
    fill(this.speech, h("div", {}, h("h2", {}, title), paragraphs), buttons);
  }

  /** Stop the clock until the player is ready. */
  #hold(title, lines, label) {
    this.#banner = h("button.primary", { onclick: () => this.#release() }, label);
    const onclick = () => {
      this.#release();
      this.host.skip();
    };
    const skip =
      !this.playing && !this.state.finished && h("button", { onclick }, "Skip to result");
    this.#say(title, lines, h(".buttons", {}, this.#banner, skip));
    announce(`${label}: press Enter.`);
  }

  #release() {
    this.#clear();
    focusGame();
    if (this.playing && !this.state.finished)
      announce(`Your hand: ${listed(this.hands.cards.map(cardName))}.`);
    this.host.wake();
  }

  #clear() {
    this.#dropBanner(this.state);
    this.draw(this.state);
    if (!this.state.view.over) report(dealLine(this.state));
  }

  #dropBanner({ step }) {
    this.#banner = null;
    this.#lastDeal = null;
    this.#idleTicks = 0;
    keep({ readUpTo: step });
    fill(this.speech);
  }

  /** Where `card` is in the hand of `seat`, for a flight to start or end there. */
  #handSpot({ seat, card }) {
    if (seat === 0) return spot(this.hands.slotOf(card));
    const fan = this.circle.fans[seat];
    return spot(fan, { width: fan.getBoundingClientRect().height / CARD_RATIO });
  }

  /** The place on the left of `seat` where its passed card waits. */
  #gap(seat) {
    const { seats } = this.state.view;
    if (seat === 0) return this.hands.passed;
    const isOnTheRight = seats.includes(0) && seat === seats.at(-1);
    return isOnTheRight ? this.hands.waiting : this.circle.gaps[seat];
  }

  /** `leaving` is where the event's card was before the new state was drawn. */
  #animate(event, leaving) {
    const { type, seat, card = null } = event;
    const { seats, pace, events } = this.state.view;
    const ms = Math.min(0.6 * this.#tick, LONGEST_FLIGHT_MS);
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

/** The event that ended a deal in the last tick, if one did, as the history has it in full. */
function dealEnd({ view, history }) {
  return view.events.at(-1)?.type === "deal_end" && history.recent.at(-1).events.at(-1);
}

/** After a reload the page no longer has the deal that has just ended, so this stands in for it. */
function standInView(state) {
  const { view } = state;
  const { loser } = dealEnd(state);
  const wasIn = (seat) => view.seats.includes(seat) || seat === loser;
  return {
    ...view,
    seats: range(view.players).filter(wasIn),
    hand_sizes: range(view.players).map((seat) => (wasIn(seat) ? 4 : 0)),
    hands: null,
    dealer: null,
  };
}

function dealLine(state) {
  const { deal, dealer, over } = state.view;
  return over ? "The game is over." : `Deal ${deal + 1}. ${sentence(state, dealer, "deal")}.`;
}
