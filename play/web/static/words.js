// Naming seats and things, and telling the player what happened.

import { byId, h } from "./dom.js";

const LOG_LINES = 12;
const lists = new Intl.ListFormat("en-GB");

export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const listed = (items) => lists.format(items);
export const letters = (word) => [...new Intl.Segmenter().segment(word)].map((one) => one.segment);
/** "1st", "2nd" and so on. It is right up to "20th", and no game has that many seats. */
export const ordinal = (place) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;
export const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function seatName(state, seat) {
  if (seat === state.view.seat) return "You";
  if (!state.people.includes(seat)) return `CPU${seat}`;
  return state.people.length > 1 ? `Player ${seat}` : "Player";
}

/** "You flip", "CPU1 flips", "You and CPU2 win". */
export function sentence(state, seats, verb) {
  const names = [seats].flat().map((seat) => seatName(state, seat));
  const isThirdPerson = names.length === 1 && names[0] !== "You";
  return `${listed(names)} ${isThirdPerson ? thirdPerson(verb) : verb}`;
}

const thirdPerson = (verb) => (/(ch|ss|o)$/.test(verb) ? `${verb}es` : `${verb}s`);

/** Say it to screen readers only. */
export function announce(text) {
  const log = byId("log");
  log.append(h("p", {}, text));
  if (log.children.length > LOG_LINES) log.firstChild.remove();
}

/** Say it to everybody. `detail` is on the screen elsewhere, so only screen readers get it here. */
export function report(text, detail = "") {
  byId("status").textContent = text;
  announce(`${text} ${detail}`.trim());
}
