// Talking to the server. A request that is lost is sent again, so no route may do its work twice.

import { sleep } from "./motion.js";
import { showConnection } from "./notices.js";

const OK = 200;
export const NOT_FOUND = 404;
// The message was about another step than the one that the game is at.
export const MOVED_ON = 409;
export const SERVER_ERROR = 500;

// The waits before each further try, in milliseconds. The last one repeats.
const WAITS = [400, 1000, 2000, 3000];
// A request counts as lost after this long. The time doubles with each try, for slow machines.
const FIRST_TIMEOUT_MS = 15_000;
const LONGEST_TIMEOUT_MS = 120_000;
const RETRYING = "The server did not answer. Trying again…";
const SLOW = "The server is slow to answer. An agent may be thinking…";
const GONE = "The server is gone. Is “pigpen play” still running? This page keeps trying.";

/** The server has answered, with an error. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Unlike `crypto.randomUUID`, this exists on plain HTTP, which `--share` uses. */
export const randomToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Send `message` until the server answers. Returns the answer, or throws a `Refusal`. */
export async function ask(route, message = {}) {
  for (let failures = 0; ; failures++) {
    const timeoutMs = Math.min(FIRST_TIMEOUT_MS * 2 ** failures, LONGEST_TIMEOUT_MS);
    const { status, answer, timedOut } = await post(route, message, timeoutMs);
    const keepsFailing = failures >= WAITS.length - 1;
    if (answer || (status >= SERVER_ERROR && keepsFailing)) {
      if (failures > 0) showConnection(null);
      if (!answer) throw new Refusal("the server failed; see its terminal", status);
      if (status !== OK) throw new Refusal(answer.error, status);
      return answer;
    }
    if (timedOut) showConnection(SLOW);
    else showConnection(keepsFailing ? GONE : RETRYING);
    await sleep(WAITS[failures] ?? WAITS.at(-1));
  }
}

/** One try. There is no `answer` if the request or its answer was lost, or the server failed. */
async function post(route, message, timeoutMs) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeoutMs);
  try {
    const response = await fetch(`api/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(message),
      signal: abort.signal,
    });
    const { status } = response;
    if (status >= SERVER_ERROR) return { status };
    return { status, answer: await response.json() };
  } catch {
    return { timedOut: abort.signal.aborted };
  } finally {
    clearTimeout(timer);
  }
}
