// What a seat remembers of a match of Pig. It is told only what happens to itself, and how each
// deal ends.

/** @import { PigDeal, PigDealEnd, PigEvent, PigHands, PigMove, PigRules, PigTick } from "./index.js" */

import { checkCard, deckOf, named, ownFirst, RANKS, range, rankOf } from "./cards.js";
import { need, objectWithKeys, oneOf, show, whole } from "./checks.js";

export const ENV_ID = "pigpen/pig-v1";
export const OPTIONS = ["players", "word", "pace", "notice_looking", "notice_busy", "speed"];

const TICKS_IN_A_DEAL = 200;
const MAX_LETTERS = 12;
// Letters with their accents and joiners. One letter on the page may take several code points.
const WORD = /^(\p{L}[\p{L}\p{M}\p{Join_Control}]{0,199})?$/u;
const KEYS = {
  deal: ["hand", "canPass", "canDraw"],
  tick: ["passed", "received", "touched", "noticed", "canPass", "canDraw"],
  deal_end: ["loser", "first"],
};

/**
 * The seat's part in the deal in progress.
 * @typedef {object} Deal
 * @property {number[]} hand
 * @property {number} ticks
 * @property {boolean} touched
 * @property {boolean} noticed
 * @property {boolean} canPass
 * @property {boolean} canDraw
 * @property {number[]} passed The ranks, in order.
 * @property {number[]} received The ranks, in order.
 * @property {number[]} arrivedAgo By rank, the ticks since one came, or 0 if none has.
 */

/** @typedef {ReturnType<SeatMemory["fields"]>} Fields */

export class SeatMemory {
  /**
   * @param {number} seat
   * @param {PigRules} rules
   */
  constructor(seat, rules) {
    this.players = whole("players", rules.players, 3, 13);
    this.seat = whole("the seat", seat, 0, this.players - 1);
    this.freePace = oneOf("pace", rules.pace, ["together", "free"]) === "free";
    this.letters = countLetters(rules.word);
    this.percents = {
      notice_looking: this.#ownPercent("notice_looking", rules.notice_looking),
      notice_busy: this.#ownPercent("notice_busy", rules.notice_busy),
      speed: this.#ownPercent("speed", rules.speed),
    };
    need(
      ![rules.speed].flat().includes(0),
      "speed must be above 0 and at most 1: at 0 the cards would never move",
    );
    /** @type {Deal | null} */
    this.deal = null;
    /** @type {{loser: number | null, first: number[], ticks: number}[]} */
    this.earlier = [];
  }

  /** @param {PigEvent} event */
  tell(event) {
    const type = oneOf("an event's type", event?.type, ["deal", "tick", "deal_end"]);
    objectWithKeys(`a ${type}`, event, ["type", ...KEYS[type]]);
    const cannot = `seat ${this.seat} cannot be told of a ${type}`;
    if (event.type === "deal") {
      need(!this.#whyOver(), `${cannot}: ${this.#whyOver()}`);
      need(!this.deal, `${cannot}: tell it of the last one's deal_end first`);
      this.deal = this.#dealt(event);
      return false;
    }
    need(this.deal, `${cannot}: ${this.whyNoTurn()}`);
    if (event.type === "tick") {
      this.deal = this.#afterTick(this.deal, event);
      return true;
    }
    this.earlier.push(this.#ended(this.deal, event));
    this.deal = null;
    return false;
  }

  whyNoTurn() {
    return this.#whyOver() ?? (this.deal ? null : "it has not been told of a deal");
  }

  /** @returns {(PigMove | null)[]} */
  moves() {
    const deal = /** @type {Deal} */ (this.deal);
    /** @type {(PigMove | null)[]} */
    const passes = range(RANKS).map((rank) => {
      const cards = deal.hand.filter((card) => rankOf(card) === rank);
      return deal.canPass && cards.length ? { type: "pass", card: Math.min(...cards) } : null;
    });
    return [
      ...passes,
      { type: "look" },
      canTouch(deal) ? { type: "touch" } : null,
      deal.canDraw ? { type: "draw" } : null,
    ];
  }

  fields() {
    const deal = /** @type {Deal} */ (this.deal);
    const seats = ownFirst(range(this.players), this.seat);
    const stillIn = this.#stillIn();
    const ticks = this.earlier.reduce((total, one) => total + one.ticks, 0);
    const firsts = this.earlier.flatMap((one) => one.first);
    return {
      hand: byRank(deal.hand.map(rankOf)),
      ranks_in_play: range(RANKS).map((rank) => rank < stillIn.length),
      received: byRank(deal.received.slice(-1)),
      tick: deal.ticks,
      noticed: deal.noticed,
      touched: deal.touched,
      can_pass: deal.canPass,
      can_draw: deal.canDraw,
      losses: seats.map((seat) => this.#losses(seat)),
      still_in: seats.map((seat) => stillIn.includes(seat)),
      players: this.players,
      letters: this.letters,
      free_pace: this.freePace,
      ...this.percents,
      times_received: byRank(deal.received),
      times_passed: byRank(deal.passed),
      arrived_ago: deal.arrivedAgo,
      deals: this.earlier.length,
      mean_deal_ticks: Math.round(ticks / (this.earlier.length || 1)),
      last_deal_ticks: this.earlier.at(-1)?.ticks ?? 0,
      first_touches: seats.map((seat) => firsts.filter((first) => first === seat).length),
    };
  }

  /** @param {PigDeal} event */
  #dealt(event) {
    const { hand } = event;
    need(
      Array.isArray(hand) && hand.length === 4 && new Set(hand).size === 4,
      `a hand is a list of four different cards, not ${show(hand)}`,
    );
    for (const card of hand) checkCard(card, this.#deck());
    return {
      hand: [...hand],
      ticks: 0,
      touched: false,
      noticed: false,
      passed: [],
      received: [],
      arrivedAgo: byRank([]),
      ...this.#hands(event, hand, false),
    };
  }

  /**
   * @param {Deal} deal
   * @param {PigTick} event
   * @returns {Deal}
   */
  #afterTick(deal, event) {
    const cannot = `seat ${this.seat} cannot`;
    const touched = flag("touched", event.touched) || deal.touched;
    const noticed = flag("noticed", event.noticed) || deal.noticed;
    need(
      touched === deal.touched || canTouch(deal),
      `${cannot} touch: it has no four of a kind, and had not noticed a nose before this tick`,
    );
    need(noticed === deal.noticed || !touched, `${cannot} notice a nose once it has touched`);

    const [passed, received] = [event.passed, event.received].map((card) =>
      card === undefined || card === null ? [] : [card],
    );
    for (const card of [...passed, ...received]) {
      checkCard(card, this.#deck());
      need(!touched, `${cannot} pass or receive ${named(card)}: it has touched its nose`);
    }
    for (const card of passed) {
      need(deal.hand.includes(card), `${cannot} pass ${named(card)}: it does not hold it`);
      need(deal.canPass, `${cannot} pass: the event before this one did not say canPass`);
    }
    for (const card of received) {
      need(!deal.hand.includes(card), `${cannot} receive ${named(card)}: it held it already`);
      need(
        deal.canDraw || !this.freePace,
        `${cannot} receive a card: the event before this one did not say canDraw`,
      );
    }
    need(
      this.freePace || passed.length === received.length,
      'at the pace "together" a tick has both passed and received, or neither',
    );

    const hand = [...deal.hand.filter((card) => !passed.includes(card)), ...received];
    const arrived = received.map(rankOf);
    return {
      hand,
      ticks: deal.ticks + 1,
      touched,
      noticed,
      passed: [...deal.passed, ...passed.map(rankOf)],
      received: [...deal.received, ...arrived],
      arrivedAgo: deal.arrivedAgo.map((ago, rank) => {
        if (arrived.includes(rank)) return 1;
        return ago === 0 ? 0 : ago + 1;
      }),
      ...this.#hands(event, hand, touched),
    };
  }

  /**
   * Whether the seat can pass or draw in the next tick.
   * @param {PigHands} event
   * @param {number[]} hand
   * @param {boolean} touched
   */
  #hands(event, hand, touched) {
    const canPass = flag("canPass", event.canPass ?? (!this.freePace && !touched));
    const canDraw = flag("canDraw", event.canDraw);
    const holds = `seat ${this.seat} holds ${hand.length} cards`;
    need(!touched || !(canPass || canDraw), "a seat that has touched can neither pass nor draw");
    need(!canPass || hand.length === 4, `canPass needs four cards, and ${holds}`);
    need(!canDraw || hand.length === 3, `canDraw needs three cards, and ${holds}`);
    need(canPass || touched || this.freePace, 'at the pace "together" a seat can always pass');
    return { canPass, canDraw };
  }

  /**
   * @param {Deal} deal
   * @param {PigDealEnd} event
   */
  #ended({ ticks, touched, noticed }, { loser, first }) {
    const stillIn = this.#stillIn();
    const among = `among the seats that are still in, ${show(stillIn)}`;
    need(
      loser === null || stillIn.includes(loser),
      `the loser must be null or ${among}, not ${show(loser)}`,
    );
    need(
      Array.isArray(first) &&
        stillIn.filter((seat) => first.includes(seat)).length === first.length,
      `first must be a list of different seats ${among}, not ${show(first)}`,
    );
    need(first.length || !(touched || noticed), "a nose was touched, so first cannot be empty");
    need(loser !== null || !first.length, "a deal in which a nose was touched has a loser");
    need(
      first.length === stillIn.length || !first.some((seat) => seat === loser),
      `seat ${loser} cannot lose: it touched before another seat`,
    );
    // Before time is up, a deal ends only when all but its loser have touched.
    const mustHaveTouched =
      first.includes(this.seat) || (first.length && loser !== this.seat && ticks < TICKS_IN_A_DEAL);
    need(
      ticks && (touched || !mustHaveTouched),
      `seat ${this.seat} has not been told of ${ticks ? "its own touch" : "any tick"}; ` +
        "tell it of the tick that ends a deal before the deal_end",
    );
    return { loser, first: [...first], ticks };
  }

  #whyOver() {
    const stillIn = this.#stillIn();
    if (!stillIn.includes(this.seat)) return "it is out";
    return stillIn.length > 2 ? null : "the match is over";
  }

  /** @param {number} seat */
  #losses(seat) {
    return this.earlier.filter((deal) => deal.loser === seat).length;
  }

  #stillIn() {
    return range(this.players).filter((seat) => this.#losses(seat) <= this.letters);
  }

  #deck() {
    return deckOf(4, this.#stillIn().length);
  }

  /**
   * The seat's own chance in whole percent, from an option that has one or one for each seat.
   * @param {string} name
   * @param {number | number[]} given
   */
  #ownPercent(name, given) {
    // Spreading the list fills any holes in it, which `every` would skip.
    const chances = Array.isArray(given) ? [...given] : range(this.players).map(() => given);
    need(
      chances.length === this.players &&
        chances.every((chance) => typeof chance === "number" && chance >= 0 && chance <= 1),
      `${name} takes one chance from 0 to 1, or one for each of the ${this.players} seats, ` +
        `not ${show(given)}`,
    );
    return Math.floor(100 * chances[this.seat] + 0.5);
  }
}

/** @param {Deal} deal */
const canTouch = ({ hand, noticed, touched }) =>
  !touched && (noticed || byRank(hand.map(rankOf)).includes(4));

/**
 * How many times each rank is in the list.
 * @param {number[]} ranks
 */
const byRank = (ranks) => range(RANKS).map((rank) => ranks.filter((one) => one === rank).length);

/**
 * @param {string} name
 * @param {boolean | undefined} value
 */
const flag = (name, value) => oneOf(name, value ?? false, [true, false]);

/**
 * A letter is what a reader takes for one, with its accents.
 * @param {string} word
 */
function countLetters(word) {
  const valid = typeof word === "string" && WORD.test(word);
  const letters = valid && word ? [...new Intl.Segmenter().segment(word)].length : 0;
  need(
    valid && letters <= MAX_LETTERS,
    `word must be empty or up to ${MAX_LETTERS} letters, not ${show(word)}`,
  );
  return letters;
}
