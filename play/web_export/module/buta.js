// What a seat remembers of a game of Buta no Shippo. Every card is played face up, so the turns
// tell it where each one is, and it can refuse a turn that cannot have happened.

/** @import { ButaEvent, ButaMove, ButaRules } from "./index.js" */

import {
  CARDS,
  checkCard,
  deckOf,
  FIRST_JOKER,
  named,
  ownFirst,
  range,
  rankOf,
  suitOf,
} from "./cards.js";
import { need, objectWithKeys, oneOf, whole } from "./checks.js";

export const ENV_ID = "pigpen/buta-v1";
export const OPTIONS = ["players", "match", "hand", "jokers", "after_take", "suits", "ranks"];

// The action after those that play a card.
export const FLIP = CARDS;

// A card that is in neither of these places is with a seat.
const TAIL = -1;
const PILE = -2;

/** @typedef {ReturnType<SeatMemory["fields"]>} Fields */

export class SeatMemory {
  /**
   * @param {number} seat
   * @param {ButaRules} rules
   */
  constructor(seat, rules) {
    const players = whole("players", rules.players, 2, 5);
    oneOf("match", rules.match, ["suit_or_rank", "suit"]);
    oneOf("hand", rules.hand, [true, false]);
    oneOf("after_take", rules.after_take, ["next", "again"]);
    this.deck = deckOf(
      whole("suits", rules.suits, 2, 4),
      whole("ranks", rules.ranks, 2, 13),
      oneOf("jokers", rules.jokers, [0, 2]),
    );
    need(this.deck.length >= 2 * players, `${players} players need ${2 * players} cards or more`);
    this.seat = whole("the seat", seat, 0, players - 1);
    this.rules = rules;
    this.places = new Map(this.deck.map((card) => [card, TAIL]));
    /** @type {number | null} */
    this.top = null;
    /** @type {number | null} Any seat may open. */
    this.mover = null;
    /** @type {(ButaEvent & {took: boolean})[]} The turns from the seat's own last one on. */
    this.recent = [];
    /** The turns since anybody flipped. */
    this.waited = 0;
  }

  /** @param {ButaEvent} event */
  tell(event) {
    this.#check(event);
    const { type, seat, card } = event;
    const took = matches(card, this.top, this.rules.match === "suit_or_rank");
    this.places.set(card, PILE);
    if (card >= FIRST_JOKER) this.#moveAll(seat, PILE);
    if (took) this.#moveAll(PILE, seat);
    this.top = took ? null : card;
    const goesAgain = took && this.rules.after_take === "again";
    this.mover = goesAgain ? seat : (seat + 1) % this.rules.players;
    if (seat === this.seat) this.recent = [];
    this.recent.push({ type, seat, card, took });
    this.waited = type === "flip" ? 0 : this.waited + 1;
    return seat === this.seat;
  }

  whyNoTurn(seat = this.seat) {
    if (!this.#cardsAt(TAIL).length) return "the tail is empty, so the game is over";
    return this.mover === null || this.mover === seat
      ? null
      : `it is the turn of seat ${this.mover}`;
  }

  /** @returns {(ButaMove | null)[]} */
  moves() {
    /** @type {(ButaMove | null)[]} */
    const plays = range(CARDS).map((card) => (this.#canPlay(card) ? { type: "play", card } : null));
    return [...plays, { type: "flip" }];
  }

  fields() {
    const { players, match, hand, jokers, after_take, suits, ranks } = this.rules;
    const cards = range(CARDS);
    const places = cards.map((card) => this.places.get(card) ?? TAIL);
    const seats = ownFirst(range(players), this.seat);
    const flipped = this.recent.filter((turn) => turn.type === "flip").map((turn) => turn.card);
    return {
      hand: cards.map((card) => this.#canPlay(card)),
      top: cards.map((card) => card === this.top),
      pile_size: this.#cardsAt(PILE).length,
      tail_size: this.#cardsAt(TAIL).length,
      counts: seats.map((seat) => this.#cardsAt(seat).length),
      players,
      match_rank: match === "suit_or_rank",
      play_from_hand: hand,
      jokers,
      again: after_take === "again",
      suits,
      ranks,
      // This and `holder` count seats from 1, which leaves 0 for none.
      recent_seats: this.recent.map((turn) => 1 + seats.indexOf(turn.seat)),
      recent_cards: this.recent.map((turn) => turn.card),
      recent_flipped: this.recent.map((turn) => turn.type === "flip"),
      recent_took: this.recent.map((turn) => turn.took),
      newly_seen: cards.map((card) => flipped.includes(card)),
      seen: places.map((place) => place !== TAIL),
      pile: places.map((place) => place === PILE),
      holder: places.map((place) => 1 + seats.indexOf(place)),
      // No network is shown this one.
      waited: this.waited,
    };
  }

  /** @param {ButaEvent} event */
  #check(event) {
    const type = oneOf("an event's type", event?.type, ["flip", "play"]);
    objectWithKeys(`a ${type}`, event, ["type", "seat", "card"]);
    const seat = whole("the event's seat", event.seat, 0, this.rules.players - 1);
    checkCard(event.card, this.deck);
    const cannot = `seat ${seat} cannot ${type} ${named(event.card)}`;
    need(!this.whyNoTurn(seat), `${cannot}: ${this.whyNoTurn(seat)}`);
    need(type === "flip" || this.rules.hand, `${cannot}: the rule "hand" is off`);
    const place = this.places.get(event.card);
    need(place === (type === "flip" ? TAIL : seat), `${cannot}: it is ${inWords(place)}`);
  }

  /** @param {number} card */
  #canPlay(card) {
    return this.rules.hand && this.places.get(card) === this.seat;
  }

  /** @param {number} place */
  #cardsAt(place) {
    return this.deck.filter((card) => this.places.get(card) === place);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #moveAll(from, to) {
    for (const card of this.#cardsAt(from)) this.places.set(card, to);
  }
}

/**
 * Whether `card` would take the pile.
 * @param {number} card
 * @param {number | null} top
 * @param {boolean} ranksMatch
 */
export function matches(card, top, ranksMatch) {
  if (top === null || top >= FIRST_JOKER || card >= FIRST_JOKER) return false;
  return suitOf(card) === suitOf(top) || (ranksMatch && rankOf(card) === rankOf(top));
}

/** @param {number | undefined} place */
function inWords(place) {
  if (place === TAIL) return "in the tail";
  return place === PILE ? "in the pile" : `with seat ${place}`;
}
