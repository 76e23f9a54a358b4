// A CPU at less than full strength lapses into a person's habits, as Pigpen's CPU `level` does.

import { sum } from "./cards.js";

/**
 * A way to play. It weighs the actions in any scale, given what the seat knows and may do.
 * @template Fields
 * @typedef {(fields: Fields, mask: number[]) => number[]} Way
 */

/**
 * Each way to play has a percentage of the turns. The percentages are given for evenly spaced
 * strengths from 0 to 1, and interpolated in between.
 * @template Fields
 * @typedef {object} Dial
 * @property {number[]} model Those of the network's own play.
 * @property {[Way<Fields>, number[]][]} habits Each other way, with its percentages.
 */

/**
 * The chance of each action at that strength.
 * @template Fields
 * @param {number[]} modelWeights
 * @param {Dial<Fields>} dial
 * @param {number} strength
 * @param {{fields: Fields, mask: Int8Array}} turn
 */
export function atStrength(modelWeights, dial, strength, { fields, mask }) {
  const ways = [
    { weights: modelWeights, percentages: dial.model },
    ...dial.habits.map(([way, percentages]) => ({ weights: way(fields, [...mask]), percentages })),
  ];
  const parts = ways.map(({ weights, percentages }) => {
    const [share, total] = [interpolate(percentages, strength) / 100, sum(weights)];
    return weights.map((weight) => (share * weight) / total);
  });
  return modelWeights.map((_, action) => sum(parts.map((part) => part[action])));
}

/**
 * The way of Pigpen's CPU `random`, at which every dial starts.
 * @type {Way<unknown>}
 */
export const anyMove = (_, mask) => mask;

/**
 * Equal weights for these actions, and none for the others.
 * @param {number[]} actions
 * @param {number[]} mask
 */
export const evenly = (actions, mask) => mask.map((_, action) => Number(actions.includes(action)));

/**
 * @param {number[]} percentages
 * @param {number} strength
 */
function interpolate(percentages, strength) {
  const place = strength * (percentages.length - 1);
  const [below, above] = [percentages[Math.floor(place)], percentages[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}
