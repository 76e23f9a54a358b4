// The Review's chart of the win chances, with a numbered pin for each move that is listed.

import { flag, h, picture, vary } from "../dom.js";
import { seatName } from "../words.js";
import { isGuess, SEAT_COLOURS, wholePercent } from "./review-figures.js";

// Pins stay this share of the chart's width apart, which on a phone is a little over their size.
const PIN_GAP = 0.115;

/** `own` is the seat under review. Pressing the pin of `moves[index]` calls `open(index)`. */
export function chart(state, review, own, moves, open) {
  const lastTurn = review.win_chances.length - 1;
  /** Where a seat's line is after a turn, in shares of the plot from its top left corner. */
  const pointAt = (turn, seat) => ({
    x: turn / Math.max(lastTurn, 1),
    y: 1 - review.win_chances[turn][seat],
  });
  const marks = moves
    .map(({ turn, seat }, index) => ({ index, turn, point: pointAt(turn - 1, seat) }))
    .sort((one, other) => one.turn - other.turn);
  const pinPlaces = spreadOut(marks.map(({ point }) => point.x));

  const lines = review.seats.toReversed().map(({ seat }) => {
    const points = review.win_chances.map((_, turn) => pointAt(turn, seat));
    return polyline(seat === own.seat ? "own" : "other", SEAT_COLOURS[seat], points);
  });
  const leaders = marks.map(({ point }, order) =>
    polyline("leader", "currentColor", [{ x: pinPlaces[order], y: 0 }, point]),
  );
  const drawing = picture("", "0 0 100 100", [...leaders, ...lines].join(""));
  drawing.setAttribute("preserveAspectRatio", "none");
  const dots = marks.map(({ point }) => vary(h("span.spot"), point));
  const pins = marks.map(({ index, turn }, order) => {
    const label = `Move ${index + 1}, at turn ${turn}`;
    const pin = h("button.pin", { "aria-label": label, onclick: () => open(index) }, index + 1);
    return vary(pin, { x: pinPlaces[order] });
  });

  const figure = h(
    ".chart",
    {},
    pins.length > 0 && h(".pins", {}, pins),
    h(".y-axis", {}, ...axisLabels(review).map((label) => h("span", {}, label))),
    h(".plot", { role: "img", "aria-label": description(state, review) }, drawing, dots),
    h(".x-axis", {}, h("span", {}, "Start"), h("span", {}, `Turn ${lastTurn}`)),
  );
  return flag(vary(figure, { colour: SEAT_COLOURS[own.seat] }), { guessed: isGuess(review) });
}

/** Move rising places from 0 to 1 apart, until each is `PIN_GAP` from the next. */
function spreadOut(wanted) {
  const places = [...wanted];
  for (let index = 1; index < places.length; index++)
    places[index] = Math.max(places[index], places[index - 1] + PIN_GAP);
  // That may have pushed the last ones off the right edge, so they push back.
  let limit = 1;
  for (let index = places.length - 1; index >= 0; index--) {
    places[index] = Math.min(places[index], limit);
    limit = places[index] - PIN_GAP;
  }
  return places;
}

function polyline(kind, colour, points) {
  const path = points.map(({ x, y }) => `${100 * x},${100 * y}`).join(" ");
  return `<polyline class="${kind}" stroke="${colour}" points="${path}"/>`;
}

const axisLabels = (review) => (isGuess(review) ? ["High", "Low"] : ["100%", "50%", "0%"]);

function description(state, review) {
  if (isGuess(review)) return "The guessed win chances";
  const ends = review.seats.map((one) => `${seatName(state, one.seat)} ${wholePercent(one.result)}`);
  return `Win chances, ending at: ${ends.join(", ")}`;
}
