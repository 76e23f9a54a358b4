// Where the other seats go: from the near left, over the far side, to the near right.
//
// A shape is a function from a seat, or a fraction between two seats, to a point. It is made for a
// frame `{halfWidth, depth, count, distance}`: x runs from -halfWidth to halfWidth, and y from 0 at
// the near ends to -depth at the far side. `distance(dx, dy)` is 1 where two seats just touch.

import { range } from "../dom.js";
import { measure } from "../geometry.js";

// The scales of a seat. Below the comfortable one, a box is worth more than the look of an arch.
const [LARGEST, COMFORTABLE, SMALLEST] = [1.25, 0.76, 0.3];
const SCALE_STEP = 0.02;
const TRACK_POINTS = 80;
// An arch of roundness 1 would be half an ellipse, and a lower one is squarer.
const ROUNDNESSES = [0.8, 0.5];

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Lay `count` seats out in `area`, as large as they fit. `area` and `seat` are `{width, height}`.
 * Returns their `scale`, and the points of the `seats`, of the `gaps` after them, and of a `track`.
 */
export function horseshoe(area, seat, count) {
  const arches = ROUNDNESSES.map((roundness) => (frame) => arch(frame, roundness));
  const mostOnASide = Math.max(Math.floor(count / 2) - 1, 0);
  const boxes = range(mostOnASide).map((index) => (frame) => box(frame, index + 1));
  const round = largest(arches, area, seat, count);
  return round.scale >= COMFORTABLE ? round : largest([...arches, ...boxes], area, seat, count);
}

/** The layout with the largest seats for which one of the `makers` gives a shape that fits. */
function largest(makers, area, seat, count) {
  // A narrow or low area keeps its seats smaller, so that there is felt to be seen between them.
  const roomy = Math.min(LARGEST, area.width / 380, area.height / (seat.height + 50));
  for (let scale = roomy; ; scale -= SCALE_STEP) {
    const size = { width: seat.width * scale, height: seat.height * scale };
    const frame = {
      // On a wide screen a few seats stay together, so that one look takes in all the noses.
      halfWidth: Math.min((area.width - size.width) / 2, 260 + 34 * count),
      depth: area.height - size.height,
      count,
      distance: (dx, dy) => Math.max(Math.abs(dx) / size.width, Math.abs(dy) / size.height),
    };
    const shapes = makers.map((make) => make(frame));
    const fitting = shapes.find((shape) => fits(shape, frame));
    if (fitting || scale <= SMALLEST)
      return { scale, ...points(fitting ?? shapes[0], frame, area, size) };
  }
}

function fits(shape, { count, distance }) {
  const seats = range(count).map(shape);
  return seats.every((one, index) =>
    seats.slice(0, index).every((other) => distance(one.x - other.x, one.y - other.y) >= 1),
  );
}

/** The shape's points in the area's own pixels. `size` is that of a seat. */
function points(shape, { halfWidth, depth, count }, area, size) {
  const inArea = ({ x, y }) => ({ x: area.width / 2 + x, y: area.height - size.height / 2 + y });
  function inside({ x, y }) {
    // A flat horseshoe has no inside, so there the cards wait between the faces.
    if (depth < size.height) return inArea({ x, y: y - 0.1 * size.height });
    const across = 1 - (0.8 * size.width) / halfWidth;
    const down = 1 - (0.7 * size.height) / depth;
    return inArea({ x: x * across, y: y * down });
  }
  const alongTrack = (step) => (step / TRACK_POINTS) * count - 0.5;
  return {
    seats: range(count).map((seat) => inArea(shape(seat))),
    gaps: range(count).map((seat) => inside(shape(seat + 0.5))),
    track: range(TRACK_POINTS + 1).map((step) => inside(shape(alongTrack(step)))),
  };
}

function arch({ halfWidth, depth, count, distance }, roundness) {
  const bend = (value) => Math.sign(value) * Math.abs(value) ** roundness;
  const curve = measure(
    (share) => ({
      x: -halfWidth * bend(Math.cos(Math.PI * share)),
      y: -depth * bend(Math.sin(Math.PI * share)),
    }),
    distance,
  );
  // A few seats keep away from the ends of the arch, by this share of the space between two.
  const margin = count > 7 ? 0 : 0.35;
  return (seat) => curve.at(clamp((seat + margin) / (count - 1 + 2 * margin), 0, 1));
}

/** Three straight sides hold the most. `onASide` seats are below each far corner. */
function box({ halfWidth, depth, count }, onASide) {
  const last = count - 1;
  return (seat) => ({
    x: halfWidth * clamp((2 * seat - last) / (last - 2 * onASide), -1, 1),
    y: -depth * clamp(Math.min(seat, last - seat) / onASide, 0, 1),
  });
}
