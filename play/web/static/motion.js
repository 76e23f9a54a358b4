// Cards in flight. They are only decoration, so with reduced motion they are left out.

import { cardBack, cardFace } from "./art/cards.js";
import { byId, h, px, range, vary } from "./dom.js";

const reduced = matchMedia("(prefers-reduced-motion: reduce)");
const EASING = "cubic-bezier(.3, .1, .25, 1)";
// A shorter flight would last only a frame or two.
const SHORTEST_FLIGHT_MS = 40;
const CONFETTI_SCRAPS = 70;
const CONFETTI_HUES = [345, 42, 160, 15, 200];

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Where a card lies on the screen. */
export function spot(element, changes = {}) {
  const box = element.getBoundingClientRect();
  const angle = parseFloat(getComputedStyle(element).rotate) || 0;
  return {
    x: box.x + box.width / 2,
    y: box.y + box.height / 2,
    width: element.offsetWidth,
    angle,
    ...changes,
  };
}

/**
 * Carry `card` (`null` for face down) between two spots. With `turn` it starts face down and turns
 * over on the way. `hiding` is the element that already shows the card at its destination.
 */
export async function fly(card, from, to, ms, { turn = false, delay = 0, hiding = null } = {}) {
  if (reduced.matches || ms < SHORTEST_FLIGHT_MS) return;
  const size = Math.max(from.width, to.width, 1);
  const sides = h(".sides", {}, card === null ? cardBack() : cardFace(card), turn && cardBack());
  const flight = vary(h(".flight", {}, sides), { card: px(size) });
  const swing = shortestTurn(to.angle - from.angle);
  const pose = ({ x, y, width }, angle) => ({
    transform: `translate(${x}px, ${y}px) rotate(${angle}deg) scale(${width / size})`,
  });
  const timing = { duration: ms, delay, easing: EASING, fill: "both" };
  byId("flights").append(flight);
  if (turn) {
    const turns = ["rotateY(180deg)", "rotateY(90deg) scale(1.25)", "rotateY(0deg)"];
    sides.animate({ transform: turns }, { ...timing, easing: "ease-in-out" });
  }
  hiding?.animate({ opacity: [0, 0] }, ms + delay);
  await flight
    .animate([pose(from, from.angle), pose(to, from.angle + swing)], timing)
    .finished.catch(() => {});
  flight.remove();
}

/** The turn of at most 180 degrees, either way, that ends where a turn by `degrees` does. */
const shortestTurn = (degrees) => degrees - 360 * Math.round(degrees / 360);

/** A stream of cards, of which the last leaves first. */
export function flock(cards, from, to, ms) {
  const stagger = (0.5 * ms) / cards.length;
  const flights = cards.map((card, index) => {
    const tilt = ((index * 7) % 15) - 7; // This scatters the cards by up to 7 degrees either way.
    const delay = (cards.length - 1 - index) * stagger;
    return fly(card, { ...from, angle: from.angle + tilt }, to, ms, { delay });
  });
  return Promise.all(flights);
}

export function bounce(element) {
  if (!reduced.matches)
    element.animate({ scale: [1, 1.22, 0.95, 1] }, { duration: 420, easing: "ease-out" });
}

export function confetti() {
  if (reduced.matches) return;
  for (const index of range(CONFETTI_SCRAPS)) {
    const scrap = vary(h(".confetti"), { hue: CONFETTI_HUES[index % CONFETTI_HUES.length] });
    const x = Math.random() * innerWidth;
    const drift = (Math.random() - 0.5) * 260;
    const path = [
      `translate(${x}px, -20px) rotate3d(1, 1, 1, 0deg)`,
      `translate(${x + drift}px, ${innerHeight + 20}px) rotate3d(1, 1, 1, ${600 + 9 * index}deg)`,
    ];
    const timing = {
      duration: 1800 + Math.random() * 1400,
      delay: index * 12,
      easing: "ease-in",
      fill: "both",
    };
    byId("flights").append(scrap);
    scrap.animate({ transform: path }, timing).onfinish = () => scrap.remove();
  }
}
