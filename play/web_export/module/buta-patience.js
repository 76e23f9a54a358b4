// A CPU pays more to flip the longer nobody has flipped, so that a game of Buta no Shippo ends.
// This mirrors Pigpen's `play/buta/patience.py`.

/** @import { Fields } from "./buta.js" */

import { FLIP } from "./buta.js";

// Until this many turns have passed without a flip, the CPU is in no hurry.
const CALM_TURNS = 6;
// After this many, it flips whatever that costs.
const LONGEST_WAIT = 50;
// In between, its price for a flip starts at this share of the win, and grows exponentially to 1.
const FIRST_PRICE = 0.001;

/**
 * The chance of each action, once the CPU's patience is allowed for.
 * @param {number[]} chances
 * @param {Fields} fields
 * @param {number[] | null} winChances The seat's own after each action, if its network has them.
 */
export function withPatience(chances, { waited }, winChances) {
  if (waited < CALM_TURNS) return chances;
  const impatience = Math.min((waited - CALM_TURNS) / (LONGEST_WAIT - CALM_TURNS), 1);
  const price = FIRST_PRICE ** (1 - impatience);
  // A CPU that cannot tell what a flip costs flips by chance instead.
  const hurry = winChances
    ? Number(Math.max(...winChances) - winChances[FLIP] <= price)
    : impatience ** 2;
  return chances.map((chance, action) => (1 - hurry) * chance + (action === FLIP ? hurry : 0));
}
