// The mistakes of a weakened CPU in Pig. They mirror Pigpen's `agents/pig/dial.py`.

/** @import { Dial, Way } from "./dial.js" */
/** @import { Fields } from "./pig.js" */

import { RANKS, range } from "./cards.js";
import { anyMove, evenly } from "./dial.js";

// The actions after those that pass a rank.
const [LOOK, TOUCH, DRAW] = [RANKS, RANKS + 1, RANKS + 2];

/**
 * The beginner's habit: touch, or else draw, or else pass a rank of which the hand holds fewest.
 * @type {Way<Fields>}
 */
function sortTheCards({ hand }, mask) {
  if (mask[TOUCH]) return evenly([TOUCH], mask);
  if (mask[DRAW]) return evenly([DRAW], mask);
  const ranks = range(RANKS).filter((rank) => mask[rank]);
  const fewest = Math.min(...ranks.map((rank) => hand[rank]));
  const spare = ranks.filter((rank) => hand[rank] === fewest);
  return evenly(spare.length ? spare : [LOOK], mask);
}

/**
 * The same habit, so absorbed that it touches only for its own four of a kind.
 * @type {Way<Fields>}
 */
function overlookTheNoses(fields, mask) {
  const heeded = [...mask];
  if (!fields.hand.includes(4)) heeded[TOUCH] = 0;
  return sortTheCards(fields, heeded);
}

/**
 * Gaze round the table while the hands go on blind, even when it is time to touch.
 * @type {Way<Fields>}
 */
const daydream = (_, mask) => evenly([LOOK], mask);

/** @type {Dial<Fields>} */
export const DIAL = {
  model: [0, 10, 35, 65, 100],
  habits: [
    [sortTheCards, [0, 23, 13, 7, 0]],
    [overlookTheNoses, [0, 40, 35, 20, 0]],
    [daydream, [0, 27, 17, 8, 0]],
    [anyMove, [100, 0, 0, 0, 0]],
  ],
};
