// A card's id is 13 * suit + rank, and the jokers come after those.

import { need, show } from "./checks.js";

export const RANKS = 13;
export const FIRST_JOKER = 52;
export const CARDS = 54;

/** @param {number} card */
export const suitOf = (card) => Math.floor(card / RANKS);

/** @param {number} card */
export const rankOf = (card) => card % RANKS;

/** @param {number} card */
export function named(card) {
  if (card >= FIRST_JOKER) return `card ${card} (a joker)`;
  return `card ${card} (${"AKQJT98765432"[rankOf(card)]}${"SHDC"[suitOf(card)]})`;
}

/** @param {number} size */
export const range = (size) => Array.from({ length: size }, (_, index) => index);

/**
 * The cards of the first suits and ranks, and perhaps the jokers.
 * @param {number} suits
 * @param {number} ranks
 */
export const deckOf = (suits, ranks, jokers = 0) =>
  range(FIRST_JOKER + jokers).filter(
    (card) => card >= FIRST_JOKER || (suitOf(card) < suits && rankOf(card) < ranks),
  );

/**
 * @param {number} card
 * @param {number[]} deck
 */
export function checkCard(card, deck) {
  need(
    Number.isInteger(card) && card >= 0 && card < CARDS,
    `a card is its id, 13 * suit + rank, from 0 to ${CARDS - 1}, not ${show(card)}`,
  );
  need(deck.includes(card), `${named(card)} is not in the deck of this table`);
}

/**
 * A list by seat, turned so that `seat` is first and the others follow in the order of play.
 * @template T
 * @param {T[]} bySeat
 * @param {number} seat
 */
export const ownFirst = (bySeat, seat) => [...bySeat.slice(seat), ...bySeat.slice(0, seat)];

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
