// The rules of Buta no Shippo. This file stands for your own game, and knows nothing of the CPU.

const JOKERS = [52, 53];
const suitOf = (card) => Math.floor(card / 13);
const randomBelow = (size) => Math.floor(Math.random() * size);

export class Game {
  constructor(rules, opener = randomBelow(rules.players)) {
    const cards = Array.from({ length: 13 * rules.suits }, (_, card) => card);
    this.rules = rules;
    this.tail = [
      ...cards.filter((card) => card % 13 < rules.ranks),
      ...JOKERS.slice(0, rules.jokers),
    ];
    this.deckSize = this.tail.length;
    this.pile = [];
    this.hands = Array.from({ length: rules.players }, () => []);
    this.opener = opener;
    this.mover = opener;
    this.turns = [];
  }

  get over() {
    return this.tail.length === 0;
  }

  /** Whether playing `card` would take the pile. */
  matches(card) {
    const top = this.pile.at(-1);
    if (top === undefined || JOKERS.includes(top) || JOKERS.includes(card)) return false;
    const sameRank = this.rules.match === "suit_or_rank" && card % 13 === top % 13;
    return sameRank || suitOf(card) === suitOf(top);
  }

  /**
   * Play `{type: "flip"}` or `{type: "play", card}` for the mover, and return what happened.
   * A flip draws its card at random, unless it is an earlier turn and names the card.
   */
  play({ type, card = this.tail[randomBelow(this.tail.length)] }) {
    const seat = this.mover;
    const hand = this.hands[seat];
    const source = type === "flip" ? this.tail : hand;
    source.splice(source.indexOf(card), 1);
    const took = this.matches(card) ? this.pile.length + 1 : 0;
    if (JOKERS.includes(card)) this.pile.push(...hand.splice(0));
    this.pile.push(card);
    if (took) hand.push(...this.pile.splice(0));
    if (!took || this.rules.after_take === "next") this.mover = (seat + 1) % this.rules.players;
    this.turns.push({ type, seat, card, took });
    return { type, seat, card };
  }
}
