// Every seat of a game of Pig, and the cards that wait between them.

import { cardBack, miniCard } from "../art/cards.js";
import { fill, flag, h, picture, px, range, vary } from "../dom.js";
import { whenResized } from "../geometry.js";
import { Seat } from "../seat.js";
import { letters } from "../words.js";
import { horseshoe } from "./horseshoe.js";
import { touchPlaces } from "./stories.js";

export class Circle {
  constructor(host, state) {
    const seats = range(state.view.players);
    this.word = letters(state.rules.word);
    this.fans = seats.map(() => h(".fan"));
    this.letters = seats.map(() => h(".letters", { role: "img" }));
    this.places = seats.map(() => h("span.token.order"));
    this.seats = seats.map((seat) => {
      const tokens = [
        h("span.token.dealer", { title: "Dealer", role: "img", "aria-label": "Dealer" }, "D"),
        h("span.stamp", {}, "Out"),
      ];
      return new Seat(host, state, seat, {
        onFace: [this.fans[seat], this.places[seat], ...tokens],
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
    // A seat grows when a long name wraps.
    const rivals = this.seats.slice(1).map((seat) => seat.element);
    whenResized([this.element, ...rivals], () => this.#layOut(rivals));
  }

  /** `end` is the event of a deal that has just ended. The gap of `elsewhere` is beside the hand. */
  show(state, view, end, elsewhere) {
    const places = touchPlaces(end?.touches ?? []);
    this.seats.forEach((seat, index) => {
      seat.showAgent(state);
      flag(seat.element, {
        touched: view.touched.includes(index),
        out: !view.seats.includes(index),
        deals: index === view.dealer && !view.over,
        sad: index === end?.loser,
      });
      flag(this.gaps[index], { full: view.gaps[index] && index !== elsewhere });
      fill(this.places[index], index === end?.loser ? "last" : places[index]);
      const four = end?.fours.find((hand) => hand.seat === index)?.cards;
      const open = four ?? view.hands?.[index].toSorted((one, other) => (one % 13) - (other % 13));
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

  #layOut(rivals) {
    const { clientWidth, clientHeight } = this.element;
    const height = Math.max(...rivals.map((seat) => seat.offsetHeight)) + 2;
    const size = [rivals[0].offsetWidth, height];
    const { scale, seats, gaps, track } = horseshoe(clientWidth, clientHeight, rivals.length, size);
    const put = (element, { x, y }) => vary(element, { x: px(x), y: px(y) });
    seats.forEach((point, index) => put(rivals[index], point));
    gaps.forEach((point, index) => put(this.gaps[index + 1], point));
    const inside = Math.min(...track.map(({ y }) => y));
    flag(this.element, { flat: clientHeight < 2 * height * scale });
    vary(this.element, {
      scale,
      inside: px(inside),
      height: px(height),
      across: px(track.at(-1).x - track[0].x),
    });
    this.track.setAttribute("viewBox", `0 0 ${clientWidth} ${clientHeight}`);
    this.track.firstChild.setAttribute("points", track.map(({ x, y }) => `${x},${y}`).join(" "));
  }
}
