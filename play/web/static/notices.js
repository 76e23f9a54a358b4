// Messages that lie over the page without stopping the game.

import { byId } from "./dom.js";
import { capital } from "./words.js";

/** Say that requests are being lost, or with `null` stop saying so. */
export function showConnection(text) {
  byId("connection").textContent = text;
  byId("connection").togglePopover(text !== null); // A popover also shows above a dialog.
}

export function showProblem(text) {
  byId("problem-text").textContent = text && capital(text);
  byId("problem").hidden = !text;
}
