// The rules of Buta no Shippo. This file stands for your own game, and knows nothing of the CPU.

const JOKERS = [52, 53];
const suitOf = (card) => Math.floor(card / 13);
const randomBelow = (size) => Math.floor(Math.random() * size);

export class Game {
  constructor(rules) {
    const cards = Array.from({ length: 13 * rules.suits }, (_, card) => card);
    this.rules = rules;
    this.tail = [
      ...cards.filter((card) => card % 13 < rules.ranks),
      ...JOKERS.slice(0, rules.jokers),
    ];
    this.deckSize = this.tail.length;
    this.pile = [];
    this.hands = Array.from({ length: rules.players }, () => []);
    this.mover = randomBelow(rules.players);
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

  /** Play `{type: "flip"}` or `{type: "play", card}` for the mover, and return what happened. */
  play(move) {
    const seat = this.mover;
    const hand = this.hands[seat];
    const [card] =
      move.type === "flip"
        ? this.tail.splice(randomBelow(this.tail.length), 1)
        : hand.splice(hand.indexOf(move.card), 1);
    const took = this.matches(card) ? this.pile.length + 1 : 0;
    if (JOKERS.includes(card)) this.pile.push(...hand.splice(0));
    this.pile.push(card);
    if (took) hand.push(...this.pile.splice(0));
    if (!took || this.rules.after_take === "next") this.mover = (seat + 1) % this.rules.players;
    return { type: move.type, seat, card, took };
  }
}
