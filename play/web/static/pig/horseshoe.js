// Where the other seats go: from the near left, over the far side, to the near right.

import { range } from "../dom.js";
import { measure } from "../geometry.js";

// A seat's box at scale 1, as `style/pig.css` draws it.
const [WIDTH, HEIGHT] = [104, 146];
const [LARGEST, SMALLEST] = [1.25, 0.4];
// From an oval to nearly a box, which holds more.
const ROUNDNESS = [0.8, 0.55, 0.3, 0.12];

/** The largest seats that fit, and inside them a track with a gap after each seat. */
export function horseshoe(width, height, count) {
  for (let scale = Math.min(LARGEST, width / 400, height / 330); ; scale -= 0.03) {
    for (const roundness of ROUNDNESS) {
      const plan = arrange(width, height, count, scale, roundness);
      if (plan.fits || scale <= SMALLEST) return plan;
    }
  }
}

function arrange(width, height, count, scale, roundness) {
  const [w, h] = [WIDTH * scale, HEIGHT * scale];
  const [a, b] = [Math.min((width - w) / 2, 260 + 34 * count), height - h];
  const bend = (value) => Math.sign(value) * Math.abs(value) ** roundness;
  const boxes = (dx, dy) => Math.max(Math.abs(dx) / w, Math.abs(dy) / h);
  const curve = measure((share) => ({ x: -a * bend(Math.cos(Math.PI * share)), y: -b * bend(Math.sin(Math.PI * share)) }), boxes);
  const margin = count > 7 ? 0 : 0.35;
  const along = (seat) => curve.at(Math.min((seat + margin) / (count - 1 + 2 * margin), 1));
  const onTable = ({ x, y }) => ({ x: width / 2 + x, y: height - h / 2 + y });
  const inside = ({ x, y }) => onTable({ x: x * (1 - (0.85 * w) / a), y: y * (1 - (0.72 * h) / b) });
  const seats = range(count).map((seat) => onTable(along(seat)));
  return {
    scale,
    seats,
    gaps: range(count).map((seat) => inside(along(seat + 0.5))),
    track: range(81).map((step) => inside(curve.at(step / 80))),
    fits: seats.every((one, index) => seats.slice(0, index).every((other) => boxes(one.x - other.x, one.y - other.y) >= 1)),
  };
}
