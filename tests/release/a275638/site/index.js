// Loading a CPU. `index.d.ts` describes the whole interface.

/** @import * as Public from "./index.js" */
/** @import { Memory } from "./seat.js" */

import { ButaMemory } from "./buta.js";
import { CpuError, need, oneOf, record, show, whole } from "./checks.js";
import { Network } from "./network.js";
import { PigMemory } from "./pig.js";
import { Seat } from "./seat.js";

export { CpuError };

/**
 * @template {Public.Game} G
 * @typedef {new (seat: number, rules: G["rules"]) => Memory<G["event"], G["move"]>} MemoryClass
 */

const FORMAT = 1;
const SEEDS = 2 ** 32;
/** @type {{[Name in keyof Public.Games]: {id: string, Memory: MemoryClass<Public.Games[Name]>}}} */
const GAMES = {
  buta: { id: "pigpen/buta-v1", Memory: ButaMemory },
  pig: { id: "pigpen/pig-v1", Memory: PigMemory },
};

/** @type {typeof Public.loadCpu} */
export async function loadCpu(game, files = {}) {
  oneOf("the game", game, Object.keys(GAMES));
  const { id, Memory } = GAMES[game];
  record("the files", files, ["model", "description"]);
  // Bundlers look for exactly this way of naming a file.
  const [json, model] = await Promise.all([
    read(files.description ?? new URL("./cpu.json", import.meta.url)),
    read(files.model ?? new URL("./cpu.onnx", import.meta.url)),
  ]);
  const description = parse(json);
  need(description.env_id === id, `this CPU plays ${description.env_id}, not ${id}`);
  const network = await Network.open(model, description);
  return {
    description,
    sit(options) {
      record("the options of sit", options, ["seat", "rules", "seed"]);
      const { seat, rules = {}, seed = Math.floor(Math.random() * SEEDS) } = options;
      record("the rules", rules, Object.keys(description.rules));
      const memory = new Memory(seat, { ...description.rules, ...rules });
      return new Seat(memory, network, description, whole("the seed", seed, 0, SEEDS - 1));
    },
    release: () => network.release(),
  };
}

/** @param {Uint8Array} json */
function parse(json) {
  let description;
  try {
    description = JSON.parse(new TextDecoder().decode(json));
  } catch (cause) {
    throw new CpuError("the CPU's description is not JSON", { cause });
  }
  const format = description?.format;
  need(
    format === FORMAT,
    `the CPU's description has format ${show(format)}, and this module reads ${FORMAT}; ` +
      "use the module that was exported with it",
  );
  return description;
}

/**
 * @param {URL} url
 * @returns {Promise<Uint8Array>}
 */
async function read(url) {
  need(url instanceof URL, `name a file with a URL object, not ${show(url)}`);
  try {
    if (url.protocol === "file:" && "process" in globalThis) {
      // Node cannot fetch a file. The variable and the comments keep bundlers from looking for this.
      const name = "node:fs/promises";
      const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
      return await readFile(url);
    }
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new CpuError(`cannot read ${url} (${cause})`, { cause });
  }
}
