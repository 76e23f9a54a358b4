// The Review of a game, for one seat at a time: its costliest moves, win chance, luck and habits.

import { miniCard } from "../art/cards.js";
import { section } from "../coach.js";
import { fill, flag, h, vary } from "../dom.js";
import { counted, seatName, sentence } from "../words.js";
import { chart } from "./review-chart.js";
import {
  isGuess,
  SEAT_COLOURS,
  signed,
  signedPoints,
  wholePercent,
} from "./review-figures.js";
import { costliestMoves, moveList } from "./review-moves.js";

const MOST_FLIPS = 3;
const [NOTABLE_LUCK, NOTABLE_HABIT] = [0.05, 0.01];

/** `seek(step)` shows a step of a replay, and is missing after a live game. */
export function reviewOf(state, review, seek) {
  const body = h(".review");
  function show(own) {
    return fill(body, seatButtons(state, review, own, choose), parts(state, review, own, seek));
  }
  function choose(own) {
    show(own).querySelector(".review-seats [aria-pressed=true]").focus();
  }
  const [worst] = review.seats.toSorted((one, other) => one.own_moves - other.own_moves);
  return show(review.seats.find((seat) => seat.person) ?? worst);
}

function seatButtons(state, review, own, choose) {
  const button = (one) =>
    h(
      "button",
      { "aria-pressed": String(one === own), onclick: () => choose(one) },
      vary(h("span.key"), { colour: SEAT_COLOURS[one.seat] }),
      seatName(state, one.seat),
    );
  return h(".review-seats", { role: "group", "aria-label": "Review for" }, review.seats.map(button));
}

/** The moves come first, so that a phone shows the costliest without scrolling. */
function parts(state, review, own, seek) {
  const moves = costliestMoves(review, own.seat);
  const list = moveList(state, review, moves, seek);
  const figure = chart(state, review, own, moves, list.open);
  // A guess gets no figure in points, because any figure reads as a fact.
  if (isGuess(review))
    return [
      h("p.caution.source", {}, review.source),
      list.element,
      section("Guessed win chance, turn by turn", figure),
    ];
  return [
    review.rules.hand && list.element,
    section("Win chance, turn by turn", figure, h("p.note.source", {}, review.source)),
    section(
      "What decided the game, in points",
      h("p.verdict", {}, verdict(state, review, own)),
      totals(state, review, own),
    ),
    habits(state, own),
    swings(state, review, own),
  ];
}

/** A seat's account in whole points, rounded so that with the fair share it gives the result. */
function wholePoints(review, seat) {
  const points = (share) => Math.round(100 * share);
  const ownMoves = points(seat.own_moves);
  const allMoves = points(seat.own_moves + seat.by_others);
  const allButLuck = points(seat.own_moves + seat.by_others + seat.unexplained);
  return {
    luck: points(seat.result) - points(review.fair_share) - allButLuck,
    ownMoves,
    othersMoves: allMoves - ownMoves,
    rest: allButLuck - allMoves,
  };
}

function verdict(state, review, own) {
  const start = `A fair share of the win is ${wholePercent(review.fair_share)}.`;
  if (!review.rules.hand) return `${start} These rules leave no choices, so the rest was luck.`;
  const name = seatName(state, own.seat);
  const [whom, whose] = own.seat === state.view.seat ? ["you", "your"] : [name, `${name}’s`];
  const { luck, ownMoves } = wholePoints(review, own);
  const [habit] = own.habits;
  const sentences = [
    start,
    `Luck ${luck < 0 ? "cost" : "gave"} ${whom} ${counted(Math.abs(luck), "point")},`,
    habit
      ? `and ${whose} own moves cost ${counted(Math.abs(ownMoves), "point")}.`
      : `and none of ${whose} moves was a clear mistake.`,
  ];
  if (habit?.cost >= NOTABLE_HABIT)
    sentences.push(`The costliest habit was ${habit.name.toLowerCase()}.`);
  return sentences.join(" ");
}

function totals(state, review, own) {
  const accounts = review.seats.map((seat) => wholePoints(review, seat));
  const columns = [["luck", "Luck"]];
  if (review.rules.hand) columns.push(["ownMoves", "Own moves"], ["othersMoves", "Others’ moves"]);
  const hasRest = accounts.some(({ rest }) => rest !== 0);
  if (hasRest) columns.push(["rest", "Rest"]);

  const titles = [...columns.map(([, title]) => title), review.over ? "Result" : "Now"];
  const head = h("tr", {}, h("td"), ...titles.map((title) => h("th", {}, title)));
  const rows = review.seats.map((one) => {
    const figures = columns.map(([key]) => signed(accounts[one.seat][key]));
    const cells = [...figures, wholePercent(one.result)].map((text) => h("td", {}, text));
    return flag(h("tr", {}, h("th", {}, seatName(state, one.seat)), cells), { own: one === own });
  });
  return [h("table.totals", {}, head, rows), hasRest && h("p.note", {}, whatTheRestIs(review))];
}

function whatTheRestIs({ exact, truncated }) {
  const unexplained = exact
    ? "costs too small to count"
    : "gaps too small to trust, and what the estimate cannot explain";
  return truncated ? `The rest is the draw, plus ${unexplained}.` : `The rest is ${unexplained}.`;
}

function habits(state, own) {
  const row = (name, change) => h("tr", {}, h("th", {}, name), h("td", {}, signedPoints(change)));
  const rows = own.habits.map(({ name, moves, cost }) =>
    row([`${name} `, h("span.note", {}, counted(moves, "move"))], -cost),
  );
  if (rows.length === 0) return null;
  return section(
    `Own moves by habit: ${seatName(state, own.seat)}`,
    h("table.habits", {}, rows, row("Own moves in all", own.own_moves)),
  );
}

/** The flips that changed their player's win chance most. */
function swings(state, { moves }, own) {
  const flips = moves
    .filter(({ seat, luck }) => seat === own.seat && Math.abs(luck) >= NOTABLE_LUCK)
    .sort((one, other) => Math.abs(other.luck) - Math.abs(one.luck))
    .slice(0, MOST_FLIPS);
  if (flips.length === 0) return null;
  const line = ({ turn, seat, card, luck }) =>
    h(
      "li",
      {},
      h(".words", {}, h("p", {}, `Turn ${turn}: ${sentence(state, seat, "flip")}`, miniCard(card))),
      h(luck < 0 ? "b.cost" : "b.better", {}, signed(100 * luck)),
    );
  return section("Luckiest and unluckiest flips", h("ol", {}, flips.map(line)));
}
