// Every seat of a game of Pig, and the cards that wait between them.

import { cardBack, miniCard } from "../art/cards.js";
import { fill, flag, h, picture, px, range, vary } from "../dom.js";
import { whenResized } from "../geometry.js";
import { Seat } from "../seat.js";
import { letters } from "../words.js";
import { horseshoe } from "./horseshoe.js";
import { byRank } from "./ranks.js";
import { touchPlaces } from "./stories.js";

const SPACE_BETWEEN_SEATS = 2;
// Below this scale, a paw in the colour of the fur is too hard to see. pig.css then paints it.
const TINY = 0.8;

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

  /**
   * `end` is the event of a deal that has just ended, if one has. `onRight` is the seat on the
   * nearest seat's right, whose passed card is shown beside the hand and not here.
   */
  show(state, view, end, onRight) {
    const places = touchPlaces(end?.touches ?? []);
    this.seats.forEach((seat, index) => {
      const lost = index === end?.loser;
      seat.showAgent(state);
      flag(seat.element, {
        touched: view.touched.includes(index),
        out: !view.seats.includes(index),
        deals: index === view.dealer && !view.over,
        sad: lost,
      });
      flag(this.gaps[index], { full: view.gaps[index] && index !== onRight });
      fill(this.places[index], lost ? "last" : places[index]);
      if (index > 0) fill(this.fans[index], fanOf(index, view, end));
      this.#showLetters(this.letters[index], view.losses[index]);
    });
  }

  #showLetters(element, earned) {
    const tiles = this.word.map((letter, at) =>
      flag(h("span", {}, letter), { earned: at < earned }),
    );
    vary(fill(element, tiles), { letters: this.word.length });
    element.ariaLabel = `Letters: ${this.word.slice(0, earned).join(" ") || "none"}`;
    element.hidden = this.word.length === 0;
  }

  #layOut(rivals) {
    const area = { width: this.element.clientWidth, height: this.element.clientHeight };
    const seat = {
      width: rivals[0].offsetWidth,
      height: Math.max(...rivals.map((rival) => rival.offsetHeight)) + SPACE_BETWEEN_SEATS,
    };
    const { scale, seats, gaps, track } = horseshoe(area, seat, rivals.length);
    const put = (element, { x, y }) => vary(element, { x: px(x), y: px(y) });
    for (const [index, rival] of rivals.entries()) {
      put(rival, seats[index]);
      put(this.gaps[index + 1], gaps[index]);
    }
    flag(this.element, { flat: area.height < 2 * seat.height * scale, tiny: scale < TINY });
    vary(this.element, {
      scale,
      inside: px(Math.min(...track.map(({ y }) => y))),
      height: px(seat.height),
      across: px(track.at(-1).x - track[0].x),
    });
    this.track.setAttribute("viewBox", `0 0 ${area.width} ${area.height}`);
    this.track.firstChild.setAttribute("points", track.map(({ x, y }) => `${x},${y}`).join(" "));
  }
}

/** A seat's cards. They are face up for a spectator, or if they won the deal that has ended. */
function fanOf(seat, view, end) {
  const four = end?.fours.find((hand) => hand.seat === seat);
  if (four) return four.cards.map(miniCard);
  if (view.hands) return byRank(view.hands[seat]).map(miniCard);
  return range(view.hand_sizes[seat]).map(cardBack);
}
