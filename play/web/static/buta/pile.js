// The pile in the middle: its top card, the card under that, and its size.

import { cardFace, cardName } from "../art/cards.js";
import { fill, h, range, vary } from "../dom.js";
import { counted } from "../words.js";

const MOST_EDGES = 7;

export class Pile {
  constructor() {
    [this.edges, this.under, this.top, this.size] = [
      h(".edges"),
      h(".under"),
      h(".top"),
      h(".size"),
    ];
    this.element = h(".pile", { role: "img" }, this.edges, this.under, this.top, this.size);
  }

  show({ top, under, pile_size: size }) {
    const edge = (index) => vary(h(".card"), { angle: `${((index * 47) % 50) - 22}deg` });
    fill(this.edges, range(Math.min(Math.max(size - 2, 0), MOST_EDGES)).map(edge));
    fill(this.under, under !== null && cardFace(under));
    fill(this.top, top !== null && cardFace(top));
    this.size.textContent = size ? counted(size, "card") : "empty";
    const cards = [top, under].filter((card) => card !== null).map(cardName);
    this.element.ariaLabel = `The pile: ${this.size.textContent}. ${cards.join(" on ")}`;
  }
}
