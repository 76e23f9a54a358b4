// Spacing things along a curve.

import { range } from "./dom.js";

const SAMPLES = 240;
const straight = (dx, dy) => Math.hypot(dx, dy);

/**
 * Measure `curve`, a function from [0, 1] to `{x, y}`.
 * `at(share)` is the point that far along its length, with the curve's `angle` there in degrees.
 */
export function measure(curve, distance = straight) {
  const points = range(SAMPLES + 1).map((index) => curve(index / SAMPLES));
  // How far along the curve each point lies.
  const reached = [0];
  for (const index of range(SAMPLES)) {
    const [from, to] = points.slice(index, index + 2);
    reached.push(reached[index] + distance(to.x - from.x, to.y - from.y));
  }
  const length = reached[SAMPLES];
  function at(share) {
    const wanted = share * length;
    let end = 1; // The wanted point lies on the segment that ends at this point.
    while (end < SAMPLES && reached[end] < wanted) end += 1;
    const [from, to] = points.slice(end - 1, end + 1);
    const segment = reached[end] - reached[end - 1];
    const part = segment > 0 ? (wanted - reached[end - 1]) / segment : 0;
    return {
      x: from.x + (to.x - from.x) * part,
      y: from.y + (to.y - from.y) * part,
      angle: (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI,
    };
  }
  return { length, at };
}

/** Call `layOut` before the first paint, and whenever one of `elements` changes size. */
export function whenResized(elements, layOut) {
  const observer = new ResizeObserver(() => {
    if (elements[0].isConnected) layOut();
    else observer.disconnect();
  });
  for (const element of elements) observer.observe(element);
}
