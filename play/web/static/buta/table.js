// Buta no Shippo on the felt. `driver.js` says what the class's public members are for.

import { cardBack, cardName } from "../art/cards.js";
import { mascot } from "../art/mascot.js";
import { fill, flag, h, px, range, vary } from "../dom.js";
import { whenResized } from "../geometry.js";
import { bounce, flock, fly, sleep, spot } from "../motion.js";
import { Seat } from "../seat.js";
import { playSound } from "../sound.js";
import { announce, counted, report, sentence } from "../words.js";
import { Hand } from "./hand.js";
import { OpenHand } from "./open-hand.js";
import { Pile } from "./pile.js";
import { Ring } from "./ring.js";
import { ButaSelection } from "./selection.js";
import { HINT, opening, ruleLines, turnStory, yourTurn } from "./stories.js";

// For each position of the Speed slider: how long a CPU thinks, and how long a card flies.
const THINKING_MS = [1600, 1000, 550, 300, 120, 30, 0];
const FLYING_MS = [700, 600, 480, 380, 260, 130, 0];
// The first move waits this many times as long, so that there is time to read who makes it.
const FIRST_MOVE_FACTOR = 2.5;
const MOST_CARDS_IN_FLIGHT = 9;
const EFFECT_SOUNDS = { take: "oink", joker: "joker" };

export class ButaTable {
  #host;
  #state;
  #ring;
  #selection;
  #pile = new Pile();
  #hand = new Hand();
  // By seat: the number of cards, and for a spectator the open hand of each far seat.
  #counts;
  #openHands;
  #tailSize = h("b");
  #speech = h("p.speech");
  #pig = h(".bystander", { "aria-hidden": "true" }, this.#speech, mascot());
  #middle;
  #yourTurn = false;
  // The move that the player has made, until the server has played it.
  #chosenMove = null;
  #pressedWithMouse = true;

  constructor(host, state) {
    const { view, rules } = state;
    const seats = range(view.players);
    const handsAreOpen = rules.hand && view.seat === null;
    this.#host = host;
    this.#state = state;
    this.#ring = new Ring(view.deck_size);
    this.#selection = new ButaSelection(this.#ring, this.#hand);
    this.#counts = seats.map(() => h("b.count"));
    this.#openHands = seats.map((seat) => (handsAreOpen && seat > 0 ? new OpenHand(rules) : null));
    this.seats = seats.map((seat) => this.#buildSeat(seat));
    this.element = flag(this.#build(), { "open-hands": handsAreOpen });
    this.#listen();
    if (view.turn === 0) {
      report(opening(state));
      this.#speak(opening(state));
    } else {
      report(yourTurn(view) || "The game goes on.");
    }
  }

  get playing() {
    return this.#state.view.seat !== null;
  }

  get hint() {
    return this.#yourTurn && !this.#state.begun ? HINT : null;
  }

  draw(state) {
    const { view } = state;
    if (state.step !== this.#state.step) this.#arriveAt(state);
    this.#state = state;
    this.#ring.show(view.positions);
    this.#pile.show(view);
    this.#hand.show(view.hand, view.matching);
    this.#tailSize.textContent = view.tail_size;
    for (const [number, seat] of this.seats.entries()) {
      const count = view.counts[number];
      seat.showAgent(state);
      flag(seat.element, {
        moving: number === view.mover,
        empty: count === 0,
        sad: view.losers?.includes(number),
      });
      this.#counts[number].textContent = count;
      this.#stackOf(number).title = counted(count, "card");
      this.#openHands[number]?.show(view.hands[number]);
    }
    this.#setYourTurn(this.playing && view.mover === view.seat && !state.finished);
    this.#selection.refresh();
  }

  async tell(state) {
    const { view } = state;
    const [played, effect] = view.events;
    const movesCards = effect?.cards > 0;
    const before = this.#state.view;
    const ms = FLYING_MS[this.#host.speed() - 1];
    this.#setYourTurn(false);
    this.#arriveAt(state);
    await this.#carryToPile(played, view, ms);
    // At the highest speed the sounds would run together.
    if (ms > 0) playSound(movesCards ? EFFECT_SOUNDS[effect.type] : "card");
    this.#pile.show({ top: played.card, under: before.top, pile_size: before.pile_size + 1 });
    if (movesCards && effect.type === "joker") await this.#returnCards(effect, ms);
    else if (movesCards) await this.#takePile(effect, [before.top, played.card], ms);
    if (!this.element.isConnected) return;
    this.draw(state);
    if (this.#yourTurn) announce(yourTurn(view));
    if (view.over) await sleep(ms);
  }

  next() {
    if (this.#yourTurn) return this.#chosenMove ? { delay: 0 } : null;
    const thinking = THINKING_MS[this.#host.speed() - 1];
    return { delay: this.#state.step === 0 ? FIRST_MOVE_FACTOR * thinking : thinking };
  }

  move() {
    return this.#chosenMove;
  }

  press(key, repeated) {
    if (!this.playing || this.#state.finished) return false;
    if (key.startsWith("Arrow")) {
      this.#selection.arrow(key);
      return true;
    }
    const plays = key === " " || key === "Enter";
    if (plays && !repeated) this.#choose(this.#selection.moveForKey());
    return plays;
  }

  #buildSeat(seat) {
    const stack = h(".stack", {}, cardBack(), this.#counts[seat]);
    return new Seat(this.#host, this.#state, seat, {
      onFace: seat === this.#state.view.first && h("span.token", {}, "starts"),
      beside: [stack, this.#openHands[seat]?.element],
    });
  }

  #build() {
    const { rules } = this.#state;
    const [own, ...rivals] = this.seats.map((seat) => seat.element);
    const lines = ruleLines(rules);
    const fullRules = lines.map(({ full }) => h("li", {}, full));
    const briefRules = lines.map(({ brief }) => brief && h("li", {}, brief));
    const plaque = h(
      ".plaque",
      {},
      h("p.left", {}, this.#tailSize, " in the tail"),
      h("ul", {}, fullRules),
    );
    this.#middle = h(".middle", {}, plaque, this.#pig, this.#ring.element, this.#pile.element);
    const near = h(
      ".near",
      {},
      h(".own", {}, own, h("p.prompt", {}, "Your turn")),
      rules.hand && this.#hand.element,
    );
    return h(
      ".table",
      {},
      h(".rivals", {}, rivals),
      this.#middle,
      flag(near, { "with-hand": rules.hand }),
      h("ul.rule-strip", {}, briefRules), // It shows where the plaque has no room for the rules.
    );
  }

  #listen() {
    const middle = this.#middle;
    whenResized([this.element], () => {
      this.#hand.layOut();
      this.#selection.aimAgain();
    });
    whenResized([middle], () => {
      const { roomy, reach, hole } = this.#ring.layOut();
      flag(vary(middle, { reach: px(reach), hole: px(hole) }), { roomy });
      this.#selection.aimAgain();
    });
    if (!this.playing) return;
    this.#selection.follow(this.#hand.element, ({ target }) => target.closest(".held"));
    this.#selection.follow(middle, (pointer) => {
      const position = this.#ring.aim(pointer);
      flag(middle, { aimed: position !== null });
      return this.#ring.places[position] ?? null;
    });
    middle.onclick = (event) => {
      const position = this.#ring.aim(event);
      if (position === null) return;
      if (this.#selection.source === "finger") this.#selection.select(null, "mouse");
      this.#choose({ move: "flip", which: position });
    };
    // Safari's click does not say what made it.
    this.#hand.element.onpointerdown = ({ pointerType }) => {
      this.#pressedWithMouse = pointerType === "mouse";
    };
    this.#hand.element.onclick = (event) => this.#pressHeldCard(event);
  }

  /** A press that may have been meant for another card only highlights this one. */
  #pressHeldCard({ target, detail: clickCount }) {
    const place = target.closest(".held");
    if (!place) return;
    const card = this.#hand.cardAt(place);
    const byScreenReader = clickCount === 0;
    const isClearTap = !this.#pressedWithMouse && !this.#hand.crowded;
    if (place === this.#selection.element || isClearTap || byScreenReader) {
      this.#choose({ move: "play", which: card });
    } else if (this.#pressedWithMouse) {
      this.#selection.select(place, "mouse");
    } else if (this.#yourTurn) {
      this.#selection.select(place, "finger");
      report(`Tap the ${cardName(card)} again to play it.`);
    }
  }

  #choose(move) {
    if (!this.#yourTurn) return;
    this.#chosenMove = move;
    this.#host.wake();
  }

  #arriveAt(state) {
    this.#state = state;
    this.#chosenMove = null;
    this.#speak("");
    report(state.view.turn === 0 ? opening(state) : turnStory(state));
  }

  #setYourTurn(yours) {
    this.#yourTurn = yours;
    flag(this.element, { "your-turn": yours });
  }

  /** Where room is short, only the pig's `cry` shows. */
  #speak(text, cry = "") {
    fill(this.#speech, cry ? h("b", {}, `${cry} `) : null, text ? h("span", {}, text) : null);
    flag(this.#pig, { speaking: text });
  }

  #stackOf(seat) {
    return this.#counts[seat].parentNode;
  }

  #stackSpot(seat) {
    return spot(this.#stackOf(seat).firstChild);
  }

  async #carryToPile({ type, seat, card, position }, view, ms) {
    const held = this.#hand.placeOf(card);
    const source = type === "flip" ? this.#ring.places[position] : held;
    const from = source ? spot(source) : this.#stackSpot(seat);
    this.#ring.show(view.positions);
    held?.classList.add("leaving");
    await fly(card, from, spot(this.#pile.top), ms, { turn: type === "flip" });
    held?.classList.remove("leaving");
  }

  /** A joker sends its player's cards back to the pile. */
  #returnCards({ seat, cards }, ms) {
    const from = this.#stackSpot(seat);
    const to = spot(this.#pile.top);
    this.#speak(`${counted(cards, "card")} back.`, "Wheee!");
    if (seat === 0) this.#hand.show([], []);
    return flock(faceDown(cards), from, to, ms);
  }

  async #takePile({ seat, cards }, topTwo, ms) {
    const from = spot(this.#pile.top);
    const to = this.#stackSpot(seat);
    this.#speak(`${sentence(this.#state, seat, "take")} ${cards}.`, "Oink!");
    flag(this.#pile.element, { matched: true });
    flag(this.seats[seat].element, { sad: true });
    await sleep(1.2 * ms); // The player gets a look at the two cards that match.
    flag(this.#pile.element, { matched: false });
    this.#pile.show({ top: null, under: null, pile_size: 0 });
    await flock([...faceDown(cards).slice(topTwo.length), ...topTwo], from, to, ms);
    bounce(this.#stackOf(seat));
  }
}

/** Enough backs to stand for `count` cards in flight. */
const faceDown = (count) => Array(Math.min(count, MOST_CARDS_IN_FLIGHT)).fill(null);
