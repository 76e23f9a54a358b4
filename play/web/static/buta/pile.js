// The pile in the middle: its top card, the card under that, and its size.

import { cardFace, cardName } from "../art/cards.js";
import { fill, h, vary } from "../dom.js";
import { counted } from "../words.js";

// The cards below the top two show only as edges, which lie at these angles.
const EDGE_ANGLES = [-22, 25, 22, 19, 16, 13, 10];

export class Pile {
  edges = h(".edges");
  under = h(".under");
  top = h(".top");
  size = h(".size");
  element = h(".pile", { role: "img" }, this.edges, this.under, this.top, this.size);

  show({ top, under, pile_size: size }) {
    const edge = (angle) => vary(h(".card"), { angle: `${angle}deg` });
    fill(this.edges, EDGE_ANGLES.slice(0, Math.max(size - 2, 0)).map(edge));
    fill(this.under, under !== null && cardFace(under));
    fill(this.top, top !== null && cardFace(top));
    this.size.textContent = size ? counted(size, "card") : "empty";
    const cards = [top, under].filter((card) => card !== null).map(cardName);
    this.element.ariaLabel = `The pile: ${this.size.textContent}. ${cards.join(" on ")}`;
  }
}
