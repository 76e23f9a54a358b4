// Messages that lie over the page without stopping the game.

import { byId } from "./dom.js";
import { capital } from "./words.js";

let hideWhenAnswered = false;

/** Say that requests are being lost, or with `null` stop saying so. */
export function showConnection(text) {
  byId("connection").textContent = text;
  byId("connection").hidden = !text;
}

/** It stays until it is closed, or with `untilAnswered` until the server next answers well. */
export function showProblem(text, { untilAnswered = false } = {}) {
  hideWhenAnswered = untilAnswered;
  byId("problem-text").textContent = text && capital(text);
  byId("problem").hidden = !text;
}

export function serverAnswered() {
  if (hideWhenAnswered) showProblem(null);
}
