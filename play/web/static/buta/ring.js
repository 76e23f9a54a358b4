// The tail: a ring of face-down cards, in which a gap never closes.

import { cardBack } from "../art/cards.js";
import { flag, h, px, range, vary } from "../dom.js";
import { measure } from "../geometry.js";

// A card's width over its share of the ring. Below 2, so that one missing card leaves a real gap.
const OVERLAP = 1.55;
// How far from a position a tap may land, in card widths.
const REACH = 1.6;
// What the plaque and the pig need on either side, in pixels.
const MARGIN = 150;
// A card's largest width, as a share of the ring's shorter radius.
const WIDEST = 0.3;
// Half of a card's height, in card widths.
const HALF_HEIGHT = 0.7;
// How far the chosen card is drawn out of the ring, in card widths, as in style/buta-middle.css.
const LIFT = 0.16 * 1.4;

export class Ring {
  #points = [];
  #width = 0;

  constructor(size) {
    this.places = range(size).map((position) =>
      vary(h(".position", { "data-position": position }, cardBack()), { order: position }),
    );
    this.element = h(".ring", { role: "img" }, this.places);
    this.remaining = []; // These positions still hold a card.
  }

  /**
   * Fit the ring into its element. `reach` is its outer radius to either side, `hole` its inner
   * radius, and `roomy` says whether the plaque and the pig fit beside it.
   */
  layOut() {
    const { radiusX, radiusY, roomy } = radii(this.element);
    const shortRadius = Math.min(radiusX, radiusY);
    const size = this.places.length;
    let oval;
    this.#width = 0;
    // The cards' size and the ring's length depend on each other, and settle in a few rounds.
    for (const _ of range(4)) {
      const inset = (HALF_HEIGHT + LIFT) * this.#width + 2;
      oval = measure((share) => ({
        x: -(radiusX - inset) * Math.sin(2 * Math.PI * share),
        y: (radiusY - inset) * Math.cos(2 * Math.PI * share),
      }));
      this.#width = Math.min((OVERLAP * oval.length) / size, WIDEST * shortRadius);
    }
    this.#points = range(size).map((position) => oval.at(position / size));
    for (const [position, { x, y, angle }] of this.#points.entries())
      vary(this.places[position], { x: px(x), y: px(y), angle: `${angle}deg` });
    vary(this.element, { card: px(this.#width) });
    return { roomy, reach: radiusX, hole: shortRadius - 2 * HALF_HEIGHT * this.#width - 8 };
  }

  show(positions) {
    this.remaining = positions;
    this.element.ariaLabel = `The tail: ${positions.length} face-down cards`;
    for (const [position, place] of this.places.entries())
      flag(place, { gap: !positions.includes(position) });
  }

  /** The card under a pointer, or else the nearest one. `null` on a gap, or far from any card. */
  aim({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    const x = clientX - (box.x + box.width / 2);
    const y = clientY - (box.y + box.height / 2);
    const covering = this.remaining.findLast((position) => this.#covers(position, x, y));
    if (covering !== undefined) return covering;
    const distances = this.#points.map((point) => Math.hypot(point.x - x, point.y - y));
    const nearest = distances.indexOf(Math.min(...distances));
    const close = distances[nearest] <= REACH * this.#width;
    return close && this.remaining.includes(nearest) ? nearest : null;
  }

  #covers(position, x, y) {
    const point = this.#points[position];
    const turned = new DOMMatrix().rotate(-point.angle);
    const onCard = turned.transformPoint({ x: x - point.x, y: y - point.y });
    const across = onCard.x / this.#width;
    const along = onCard.y / this.#width;
    const outer = this.places[position].matches(".chosen") ? HALF_HEIGHT + LIFT : HALF_HEIGHT;
    return Math.abs(across) <= 0.5 && along >= -outer && along <= HALF_HEIGHT;
  }
}

/** The ring's outer radii, and whether they leave a margin on either side. */
function radii({ clientWidth: width, clientHeight: height }) {
  const withMargins = width / 2 - MARGIN;
  // The ring is wide where there is room, and gives up its margins only if it would be cramped.
  const preferred = Math.min(0.78 * height, withMargins);
  const cramped = Math.max(0.55 * height, 200);
  const radiusX = Math.min(Math.max(preferred, cramped), width / 2);
  const radiusY = Math.min(height / 2, 0.62 * width);
  return { radiusX, radiusY, roomy: radiusX <= withMargins };
}
