// One seat of one game, whichever game that is: from its memory to a move.

/** @import { Dial } from "./dial.js" */
/** @import { Description } from "./index.js" */
/** @import { Network } from "./network.js" */

import { sum } from "./cards.js";
import { need } from "./checks.js";
import { atStrength } from "./dial.js";

/**
 * What one seat remembers of one game.
 * @template Event, Move
 * @typedef {object} Memory
 * @property {number} seat
 * @property {(event: Event) => boolean} tell Checks the event before it changes anything, and
 *   returns whether it used up a turn of this seat.
 * @property {() => string | null} whyNoTurn
 * @property {() => Record<string, number | boolean | (number | boolean)[]>} fields Those of every
 *   memory level. The description says which of them the network is shown.
 * @property {() => (Move | null)[]} moves By action, with `null` for the illegal ones.
 */

/**
 * How a game's seats depart from the network's own play. Both read the memory's fields.
 * @typedef {object} Manner
 * @property {Dial<any>} dial
 * @property {(chances: number[], fields: any, winChances: number[] | null) => number[]} [withPatience]
 */

/**
 * @template Move
 * @typedef {object} Turn
 * @property {object} fields
 * @property {Int8Array} observation
 * @property {Int8Array} mask
 * @property {(Move | null)[]} moves
 * @property {number} uniform The random number that draws its move.
 * @property {ReturnType<Network["run"]>} [answer]
 */

/** @template Event, Move */
export class Seat {
  #memory;
  #network;
  #description;
  #manner;
  #strength;
  #key;
  #turnsTaken = 0;
  /** @type {Promise<Float32Array>} */
  #state;
  /** @type {Turn<Move> | null} */
  #turn;

  /**
   * @param {Memory<Event, Move>} memory
   * @param {Network} network
   * @param {Description} description
   * @param {Manner} manner
   * @param {{seed: number, strength: number}} options
   */
  constructor(memory, network, description, manner, { seed, strength }) {
    this.#memory = memory;
    this.#network = network;
    this.#description = description;
    this.#manner = manner;
    this.#strength = strength;
    this.#key = hash(hash(0, seed), memory.seat);
    this.#state = Promise.resolve(network.firstState);
    this.#turn = this.#nextTurn();
  }

  /** @param {Event} event */
  tell(event) {
    if (this.#memory.tell(event) && this.#turn) {
      this.#turnsTaken += 1;
      // A recurrent network is shown each of its turns once: also one that was forced, or in
      // which the game did not ask. A failure comes to light when it is next asked.
      if (this.#description.state_size) {
        this.#state = this.#answer(this.#turn).then((answer) => answer.state);
        this.#state.catch(() => {});
      }
    }
    this.#turn = this.#nextTurn();
  }

  observe() {
    const { observation, mask } = this.#ownTurn();
    return { observation: observation.slice(), mask: mask.slice() };
  }

  async probabilities() {
    const turn = this.#ownTurn();
    const mask = [...turn.mask];
    if (sum(mask) === 1) return mask;
    const { logits, winChances } = await this.#answer(turn);
    const legal = mask.map((flag, action) => (flag ? logits[action] : -Infinity));
    const most = Math.max(...legal);
    const weights = this.#description.sample
      ? legal.map((logit) => Math.exp(logit - most))
      : legal.map((_, action) => Number(action === legal.indexOf(most)));
    const { dial, withPatience } = this.#manner;
    const chances = atStrength(weights, dial, this.#strength, turn);
    return withPatience ? withPatience(chances, turn.fields, winChances) : chances;
  }

  async move() {
    const { moves, uniform } = this.#ownTurn();
    // The chances are laid end to end, and the last one that starts by `uniform` is chosen.
    let chosen = 0;
    let reached = 0;
    for (const [action, chance] of (await this.probabilities()).entries()) {
      if (chance > 0 && reached <= uniform) chosen = action;
      reached += chance;
    }
    return /** @type {Move} */ ({ ...moves[chosen] });
  }

  #ownTurn() {
    need(this.#turn, `seat ${this.#memory.seat} has no move to make: ${this.#memory.whyNoTurn()}`);
    return this.#turn;
  }

  /** @param {Turn<Move>} turn */
  #answer(turn) {
    const { observation, mask } = turn;
    turn.answer ??= this.#state.then((state) => this.#network.run(observation, mask, state));
    return turn.answer;
  }

  #nextTurn() {
    if (this.#memory.whyNoTurn()) return null;
    const [fields, moves] = [this.#memory.fields(), this.#memory.moves()];
    const layout = this.#description.observation;
    const observation = new Int8Array(sum(layout.map((field) => field.size)));
    for (const { name, start, high } of layout) {
      // Counters stop at the field's highest value, and a short list leaves zeros after it.
      const values = [fields[name]].flat().map((value) => Math.min(Number(value), high));
      observation.set(values, start);
    }
    const mask = Int8Array.from(moves, (move) => (move ? 1 : 0));
    const uniform = hash(this.#key, this.#turnsTaken) / 2 ** 32;
    return { fields, observation, mask, moves, uniform };
  }
}

/**
 * 32 random bits for each counter, through MurmurHash3's last stage. Unlike a generator this has
 * no state, so asking for a move twice gives the same one.
 * @param {number} key
 * @param {number} counter
 */
function hash(key, counter) {
  let bits = key + Math.imul(counter + 1, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
