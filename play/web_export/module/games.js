// The games that the module can follow. No other file of the module imports a game's own.

/** @import * as Public from "./index.js" */
/** @import { Memory } from "./seat.js" */

import * as buta from "./buta.js";
import * as pig from "./pig.js";

/**
 * What a game's file exports.
 * @template {Public.Game} G
 * @typedef {object} GameFile
 * @property {string} ENV_ID
 * @property {string[]} OPTIONS The rule options that it follows. A table with another is refused.
 * @property {new (seat: number, rules: G["rules"]) => Memory<G["event"], G["move"]>} SeatMemory
 */

/** @type {{[Name in keyof Public.Games]: GameFile<Public.Games[Name]>}} */
export const GAMES = { buta, pig };
