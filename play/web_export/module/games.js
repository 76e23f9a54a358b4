// The games that the module can follow. No other file of the module imports a game's own.

/** @import * as Public from "./index.js" */
/** @import { Manner, Memory } from "./seat.js" */

import * as buta from "./buta.js";
import { DIAL as BUTA_DIAL } from "./buta-dial.js";
import { withPatience } from "./buta-patience.js";
import * as pig from "./pig.js";
import { DIAL as PIG_DIAL } from "./pig-dial.js";

/**
 * What the module needs of a game.
 * @template {Public.Game} G
 * @typedef {object} GameParts
 * @property {string} ENV_ID
 * @property {string[]} OPTIONS The rule options that it follows. A table with another is refused.
 * @property {new (seat: number, rules: G["rules"]) => Memory<G["event"], G["move"]>} SeatMemory
 * @property {Manner} manner
 */

/** @type {{[Name in keyof Public.Games]: GameParts<Public.Games[Name]>}} */
export const GAMES = {
  buta: { ...buta, manner: { dial: BUTA_DIAL, withPatience } },
  pig: { ...pig, manner: { dial: PIG_DIAL } },
};
