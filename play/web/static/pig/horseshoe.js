// Where the other seats go: from the near left, over the far side, to the near right.
//
// A shape maps a seat, or a fraction between two, to a point: x from -a to a, and y from 0 to -b.

import { range } from "../dom.js";
import { measure } from "../geometry.js";

const [LARGEST, COMFORTABLE, SMALLEST] = [1.25, 0.76, 0.3];
const TRACK_POINTS = 80;

/** The largest seats of `size` that fit, and inside them a track with a gap after each seat. */
export function horseshoe(width, height, count, size) {
  const arches = [0.8, 0.5].map((roundness) => arch.bind(null, roundness));
  const boxes = range(Math.max(Math.floor(count / 2) - 1, 0)).map((index) =>
    box.bind(null, index + 1),
  );
  const round = largest(arches, width, height, count, size);
  return round.scale >= COMFORTABLE
    ? round
    : largest([...arches, ...boxes], width, height, count, size);
}

function largest(makers, width, height, count, size) {
  for (let scale = Math.min(LARGEST, width / 380, height / (size[1] + 50)); ; scale -= 0.02) {
    const [w, h] = size.map((length) => length * scale);
    const [a, b] = [Math.min((width - w) / 2, 260 + 34 * count), height - h];
    const apart = (dx, dy) => Math.max(Math.abs(dx) / w, Math.abs(dy) / h); // 1 where two seats touch
    const fits = (shape) => {
      const seats = range(count).map(shape);
      return seats.every((one, index) =>
        seats.slice(0, index).every(({ x, y }) => apart(one.x - x, one.y - y) >= 1),
      );
    };
    const shapes = makers.map((make) => make(a, b, count, apart));
    const shape = shapes.find(fits) ?? (scale <= SMALLEST && shapes[0]);
    if (!shape) continue;

    const onTable = ({ x, y }) => ({ x: width / 2 + x, y: height - h / 2 + y });
    // A flat horseshoe has no inside, so there the cards wait between the faces.
    const inside = ({ x, y }) =>
      b < h
        ? onTable({ x, y: y - 0.1 * h })
        : onTable({ x: x * (1 - (0.8 * w) / a), y: y * (1 - (0.7 * h) / b) });
    return {
      scale,
      seats: range(count).map((seat) => onTable(shape(seat))),
      gaps: range(count).map((seat) => inside(shape(seat + 0.5))),
      track: range(TRACK_POINTS + 1).map((step) =>
        inside(shape((step / TRACK_POINTS) * count - 0.5)),
      ),
    };
  }
}

function arch(roundness, a, b, count, apart) {
  const bend = (value) => Math.sign(value) * Math.abs(value) ** roundness;
  const curve = measure(
    (share) => ({
      x: -a * bend(Math.cos(Math.PI * share)),
      y: -b * bend(Math.sin(Math.PI * share)),
    }),
    apart,
  );
  const margin = count > 7 ? 0 : 0.35;
  return (seat) => curve.at(Math.max(0, Math.min((seat + margin) / (count - 1 + 2 * margin), 1)));
}

/** Three straight sides hold the most. `side` seats are below each far corner. */
function box(side, a, b, count) {
  const last = count - 1;
  return (seat) => ({
    x: a * Math.max(-1, Math.min((2 * seat - last) / (last - 2 * side), 1)),
    y: -b * Math.max(0, Math.min(seat / side, (last - seat) / side, 1)),
  });
}
