// Loading a CPU. `index.d.ts` describes the whole interface.

/** @import * as Public from "./index.js" */

import { CpuError, fraction, need, objectWithKeys, oneOf, show, whole } from "./checks.js";
import { GAMES } from "./games.js";
import { Network } from "./network.js";
import { Seat } from "./seat.js";

export { CpuError };

const FORMAT = 1;
const SEEDS = 2 ** 32;

/** @type {typeof Public.loadCpu} */
export async function loadCpu(game, files = {}) {
  oneOf("the game", game, Object.keys(GAMES));
  const { ENV_ID, OPTIONS, SeatMemory, manner } = GAMES[game];
  objectWithKeys("the files", files, ["model", "description"]);
  // Bundlers look for exactly this way of naming a file.
  const [json, model] = await Promise.all([
    read(files.description ?? new URL("./cpu.json", import.meta.url)),
    read(files.model ?? new URL("./cpu.onnx", import.meta.url)),
  ]);
  const description = parse(json);
  need(description.env_id === ENV_ID, `this CPU plays ${description.env_id}, not ${ENV_ID}`);
  objectWithKeys("the rules of the CPU's description", description.rules, OPTIONS);
  const network = await Network.open(model, description);
  return {
    description,
    sit(options) {
      objectWithKeys("the options of sit", options, ["seat", "rules", "seed", "strength"]);
      const { seat, rules = {}, strength = 1, seed = Math.floor(Math.random() * SEEDS) } = options;
      objectWithKeys("the rules", rules, OPTIONS);
      const memory = new SeatMemory(seat, { ...description.rules, ...rules });
      return new Seat(memory, network, description, manner, {
        seed: whole("the seed", seed, 0, SEEDS - 1),
        strength: fraction("the strength", strength),
      });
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
      // Node cannot fetch a file. The variable and the comments hide this import from bundlers.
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
