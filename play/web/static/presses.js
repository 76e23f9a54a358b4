// Dropping the presses that were meant for whatever was in that place a moment ago.

import { byId } from "./dom.js";

// A button that the game has just shown or moved is locked for longer than a slow reaction takes.
const LOCK_MS = 1200;
// It stays locked until the presses pause for this long, so that hammering never gets through.
const HAMMERING_MS = 400;
// A second tap this soon after the first, and this close to it, is part of the same gesture.
const GESTURE_MS = 350;
const GESTURE_PX = 12;
// The system's own idea of a double click counts too, since its user may have made it slower.
const SLOWEST_DOUBLE_CLICK_MS = 1050;
// A game marks the button of a race as instant. A list or a slider acts before its click.
const EXEMPT = "[data-instant], select, input, label";

// For each locked button: `{until, timer}`.
const locks = new WeakMap();
let lastTap = { time: -Infinity };

/** Each visible button's distance from the left. Dialogs never open unasked, so are left out. */
function buttonPlaces() {
  const buttons = [...document.querySelectorAll(`button:not(${EXEMPT}, dialog *)`)];
  const visible = buttons.filter((button) => button.offsetParent);
  return new Map(visible.map((button) => [button, button.offsetLeft]));
}

/** Call the result once the game has changed the page: it locks the buttons that came or moved. */
export function watchButtons() {
  const before = buttonPlaces();
  return () => {
    for (const [button, place] of buttonPlaces()) {
      const moved = !before.has(button) || Math.abs(place - before.get(button)) > GESTURE_PX;
      if (moved) lock(button, LOCK_MS);
    }
  };
}

function lock(button, ms) {
  const until = performance.now() + ms;
  if (locks.get(button)?.until > until) return;
  clearTimeout(locks.get(button)?.timer);
  function unlock() {
    locks.delete(button);
    button.ariaDisabled = null;
  }
  locks.set(button, { until, timer: setTimeout(unlock, ms) });
  button.ariaDisabled = true;
}

/** Whether this is the second half of a double click. Only a button of the bars may take both. */
function repeatsGesture({ detail: clickCount, clientX: x, clientY: y, target }, button) {
  if (clickCount === 0 || target.closest(EXEMPT)) return false; // A key's click has no count.
  const time = performance.now();
  const soon = time - lastTap.time < (clickCount === 2 ? SLOWEST_DOUBLE_CLICK_MS : GESTURE_MS);
  const close = Math.hypot(x - lastTap.x, y - lastTap.y) < GESTURE_PX;
  const sameBarButton = button && button === lastTap.button && !byId("felt").contains(button);
  if (soon && close && !sameBarButton) return true;
  lastTap = { time, x, y, button };
  return false;
}

/** Listen for clicks with this, ahead of every other listener. */
export function dropStrayClick(event) {
  const button = event.target.closest("button");
  if (locks.has(button)) lock(button, HAMMERING_MS);
  else if (!repeatsGesture(event, button)) return;
  event.stopPropagation();
  event.preventDefault();
}
