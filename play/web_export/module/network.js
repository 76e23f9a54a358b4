// The ONNX model. This is the only file that uses onnxruntime-web.

/** @import { Description } from "./index.js" */

import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";
import { CpuError, need } from "./checks.js";

const TOLERANCE = 0.01;

export class Network {
  #session;
  #released = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {InferenceSession} session
   * @param {number} stateSize
   */
  constructor(session, stateSize) {
    this.#session = session;
    this.firstState = new Float32Array(stateSize);
  }

  /**
   * @param {Uint8Array} model
   * @param {Description} description
   */
  static async open(model, description) {
    // The networks are too small to gain from threads.
    env.wasm.numThreads ??= 1;
    const session = await InferenceSession.create(model).catch((cause) => {
      throw new CpuError(`onnxruntime-web cannot open the CPU's model (${cause})`, { cause });
    });
    const network = new Network(session, description.state_size);
    try {
      await network.#check(description.test_vectors);
    } catch (cause) {
      await network.release();
      const message = "the CPU's model does not fit its description; are both from one export?";
      throw new CpuError(message, { cause });
    }
    return network;
  }

  /**
   * @param {Int8Array} observation
   * @param {Int8Array} mask
   * @param {Float32Array} state
   * @returns {Promise<{logits: Float32Array, state: Float32Array, winChances: number[] | null}>}
   *   `winChances` has the seat's own after each action, and 0 for an illegal one.
   */
  run(observation, mask, state) {
    const row = (/** @type {Int8Array | Float32Array} */ data) =>
      new Tensor(data instanceof Int8Array ? "int8" : "float32", data, [1, data.length]);
    const inputs = { observation: row(observation), action_mask: row(mask) };
    return this.#inTurn(async () => {
      need(!this.#released, "the CPU has been released");
      // As in Pigpen, the win chances of a recurrent network go unused.
      const estimates = this.#session.outputNames.filter((name) => name === "win_chances");
      const outputs = await (state.length
        ? this.#session.run({ ...inputs, state: row(state) }, ["logits", "next_state"])
        : this.#session.run(inputs, ["logits", ...estimates]));
      const logits = /** @type {Float32Array} */ (outputs.logits.data);
      need(!logits.some(Number.isNaN), "the CPU's model returned NaN");
      return {
        logits,
        state: /** @type {Float32Array} */ (outputs.next_state?.data ?? state),
        winChances: outputs.win_chances ? ownWinChances(outputs.win_chances, mask) : null,
      };
    });
  }

  release() {
    return this.#inTurn(async () => {
      if (!this.#released) await this.#session.release();
      this.#released = true;
    });
  }

  /**
   * Several seats may ask at once, but a session does one thing at a time.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {Description["test_vectors"]} vectors With a state, they are one seat's first turns. */
  async #check(vectors) {
    /** @type {Float32Array} */
    let state = this.firstState;
    for (const { observation, action_mask, logits } of vectors) {
      const found = await this.run(Int8Array.from(observation), Int8Array.from(action_mask), state);
      const close = (/** @type {number} */ wanted, /** @type {number} */ action) =>
        Math.abs(found.logits[action] - wanted) <= TOLERANCE * (1 + Math.abs(wanted));
      need(logits.every(close), "it fails a test vector");
      state = found.state;
    }
  }
}

/**
 * @param {Tensor} output Its axes are the batch, the action and the seat, with the own seat first.
 * @param {Int8Array} mask
 */
function ownWinChances(output, mask) {
  const chances = /** @type {Float32Array} */ (output.data);
  const seats = output.dims[2];
  const own = Array.from(mask, (legal, action) => (legal ? chances[action * seats] : 0));
  need(!own.some(Number.isNaN), "the CPU's model returned NaN");
  return own.map((chance) => Math.min(Math.max(chance, 0), 1));
}
