// Checking what the user's game tells the module.

const MOST_SHOWN = 80;

export class CpuError extends Error {
  /** @override */
  name = "CpuError";
}

/**
 * @param {unknown} condition
 * @param {string} message
 * @returns {asserts condition}
 */
export function need(condition, message) {
  if (!condition) throw new CpuError(message);
}

/**
 * A value as a short text for a message.
 * @param {unknown} value
 */
export function show(value) {
  if (typeof value === "string") return `"${value}"`.slice(0, MOST_SHOWN);
  if (Array.isArray(value)) return `[${value}]`.slice(0, MOST_SHOWN);
  return String(value).slice(0, MOST_SHOWN);
}

/**
 * @param {string} what
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function whole(what, value, least, most) {
  need(
    Number.isInteger(value) && value >= least && value <= most,
    `${what} must be a whole number from ${least} to ${most}, not ${show(value)}`,
  );
  return value;
}

/**
 * @param {string} what
 * @param {number} value
 */
export function fraction(what, value) {
  need(
    typeof value === "number" && value >= 0 && value <= 1,
    `${what} must be a number from 0 to 1, not ${show(value)}`,
  );
  return value;
}

/**
 * @template {string | number | boolean} T
 * @param {string} what
 * @param {T} value
 * @param {T[]} choices
 */
export function oneOf(what, value, choices) {
  need(
    choices.includes(value),
    `${what} must be ${choices.map(show).join(" or ")}, not ${show(value)}`,
  );
  return value;
}

/**
 * An object with no keys but these. A misspelt one would otherwise change play without a word.
 * @param {string} what
 * @param {object} value
 * @param {string[]} keys
 */
export function objectWithKeys(what, value, keys) {
  const isObject = value && typeof value === "object" && !(Symbol.iterator in value);
  need(isObject, `${what} must be an object, not ${show(value)}`);
  for (const key of Object.keys(value)) {
    need(keys.includes(key), `unknown key ${show(key)} in ${what}; choose from ${keys.join(", ")}`);
  }
}
