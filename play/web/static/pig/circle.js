// Every seat of a game of Pig, and the cards that wait between them.

import { cardBack, miniCard } from "../art/cards.js";
import { fill, flag, h, picture, px, range, vary } from "../dom.js";
import { whenResized } from "../geometry.js";
import { Seat } from "../seat.js";
import { letters } from "../words.js";
import { horseshoe } from "./horseshoe.js";

// A seat at scale 1, as `style/pig.css` draws it.
const [SEAT_WIDTH, SEAT_HEIGHT, LETTERS_HEIGHT] = [104, 134, 18];

export class Circle {
  constructor(host, state) {
    const seats = range(state.view.players);
    this.word = letters(state.rules.word);
    this.fans = seats.map(() => h(".fan"));
    this.letters = seats.map(() => h(".letters", { role: "img" }));
    this.seats = seats.map((seat) => {
      const tokens = [
        h("span.token.dealer", { title: "Dealer", role: "img", "aria-label": "Dealer" }, "D"),
        h("span.stamp", {}, "Out"),
      ];
      return new Seat(host, state, seat, {
        onFace: [this.fans[seat], ...tokens],
        beside: this.letters[seat],
      });
    });
    // The nearest seat and its gap are not in the horseshoe.
    this.gaps = seats.map(() => h(".between", {}, cardBack()));
    this.track = picture("track", "0 0 1 1", "<polyline/>");
    this.element = h(
      ".circle",
      {},
      this.track,
      this.gaps.slice(1),
      this.seats.slice(1).map((seat) => seat.element),
    );
    whenResized(this.element, () => this.#layOut());
  }

  /** `elsewhere` is the seat whose gap is shown beside the nearest hand. */
  show(state, view, loser, elsewhere) {
    this.seats.forEach((seat, index) => {
      seat.showAgent(state);
      flag(seat.element, {
        touched: view.touched.includes(index),
        out: !view.seats.includes(index),
        deals: index === view.dealer && !view.over,
        sad: index === loser,
      });
      flag(this.gaps[index], { full: view.gaps[index] && index !== elsewhere });
      const open = view.hands?.[index].toSorted((one, other) => (one % 13) - (other % 13));
      if (index > 0)
        fill(
          this.fans[index],
          open ? open.map(miniCard) : range(view.hand_sizes[index]).map(cardBack),
        );
      const lost = view.losses[index];
      fill(
        this.letters[index],
        this.word.map((letter, at) => flag(h("span", {}, letter), { earned: at < lost })),
      );
      this.letters[index].ariaLabel = `Letters: ${this.word.slice(0, lost).join(" ") || "none"}`;
      vary(this.letters[index], { letters: this.word.length }).hidden = !this.word.length;
    });
  }

  #layOut() {
    const { clientWidth, clientHeight } = this.element;
    const height = SEAT_HEIGHT + (this.word.length && LETTERS_HEIGHT);
    const { scale, seats, gaps, track } = horseshoe(
      clientWidth,
      clientHeight,
      this.seats.length - 1,
      [SEAT_WIDTH, height],
    );
    const put = (element, { x, y }) => vary(element, { x: px(x), y: px(y) });
    seats.forEach((point, index) => put(this.seats[index + 1].element, point));
    gaps.forEach((point, index) => put(this.gaps[index + 1], point));
    const inside = px(Math.min(...track.map(({ y }) => y)));
    vary(this.element, {
      scale,
      inside,
      height: px(height),
      across: px(track.at(-1).x - track[0].x),
    });
    this.track.setAttribute("viewBox", `0 0 ${clientWidth} ${clientHeight}`);
    this.track.firstChild.setAttribute("points", track.map(({ x, y }) => `${x},${y}`).join(" "));
  }
}
