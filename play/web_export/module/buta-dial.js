// The mistakes of a weakened CPU in Buta no Shippo. They mirror Pigpen's `agents/buta/dial.py`.

/** @import { Fields } from "./buta.js" */
/** @import { Dial, Way } from "./dial.js" */

import { FLIP, matches } from "./buta.js";
import { CARDS, FIRST_JOKER, range } from "./cards.js";
import { anyMove, evenly } from "./dial.js";

/**
 * The rulebook's habit: a joker, or else a card that does not match, or else a flip.
 * @type {Way<Fields>}
 */
function shedASafeCard(fields, mask) {
  const top = fields.top.includes(true) ? fields.top.indexOf(true) : null;
  const hand = range(CARDS).filter((card) => mask[card]);
  const jokers = hand.filter((card) => card >= FIRST_JOKER);
  if (jokers.length) return evenly(jokers, mask);
  const safe = hand.filter((card) => !matches(card, top, fields.match_rank));
  return evenly(safe.length ? safe : [FLIP], mask);
}

/**
 * The same habit, forgetting that a card of the top card's rank takes the pile too.
 * @type {Way<Fields>}
 */
const checkOnlyTheSuit = (fields, mask) => shedASafeCard({ ...fields, match_rank: false }, mask);

/**
 * Flip without looking for a safe card.
 * @type {Way<Fields>}
 */
const forgetTheHand = (_, mask) => evenly([FLIP], mask);

/** @type {Dial<Fields>} */
export const DIAL = {
  model: [0, 1, 3, 6, 10, 20, 44, 72, 100],
  habits: [
    [shedASafeCard, [0, 4, 15, 30, 43, 62, 46, 23, 0]],
    [checkOnlyTheSuit, [0, 35, 45, 45, 40, 14, 8, 4, 0]],
    [forgetTheHand, [0, 20, 17, 12, 7, 4, 2, 1, 0]],
    [anyMove, [100, 40, 20, 7, 0, 0, 0, 0, 0]],
  ],
};
