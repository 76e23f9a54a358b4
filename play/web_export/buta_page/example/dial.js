// The slider that sets how strongly the CPU plays.

import { byId, fill } from "./dom.js";
import { savedLevel, saveLevel } from "./storage.js";

const slider = byId("level");

/** What `sit` takes: the top level is 1, and the others are even steps below it. */
export const strength = () => slider.value / slider.max;

export function showDial() {
  // A slider replaces any value that is not one of its own.
  slider.value = savedLevel() ?? slider.max;
  slider.addEventListener("input", noteLevel);
  noteLevel();
  byId("dial").hidden = false;
}

function noteLevel() {
  fill(byId("level-shown"), `${slider.value} of ${slider.max}`);
  saveLevel(slider.value);
}
