// The Review's list of one seat's costliest moves. Each opens to show its position.

import { miniCard } from "../art/cards.js";
import { section } from "../coach.js";
import { flag, h, vary } from "../dom.js";
import { counted, seatName, sentence } from "../words.js";
import { isGuess, SEAT_COLOURS, signedPoints } from "./review-figures.js";

const FLIP = 54;
const MOST_MOVES = 5;

/** The seat's costliest mistakes, or for a guess the moves that the model doubts most. */
export function costliestMoves(review, seat) {
  const moves = isGuess(review) ? review.doubts : review.mistakes;
  return moves.filter((move) => move.seat === seat).slice(0, MOST_MOVES);
}

/** The list as `element`, and `open(index)`, which shows the position of one of its moves. */
export function moveList(state, review, moves, seek) {
  const lines = moves.map((move, index) => moveLine(state, review, move, index, seek));
  const content = [
    h("ol.mistakes", {}, ...lines.map((line) => line.element)),
    review.certainty === "estimate" &&
      h("p.note", {}, "An estimate can be some points off, so a small cost is only a hint."),
  ];
  const title = isGuess(review)
    ? `Moves that ${review.estimated_by} doubts`
    : "Costliest moves, in points";
  return {
    element: section(title, moves.length > 0 ? content : h("p", {}, whyNone(review))),
    open: (index) => lines[index].open(),
  };
}

function whyNone(review) {
  if (isGuess(review)) return "None.";
  return "None: no move was clearly worse than the Coach’s first choice.";
}

function moveLine(state, review, move, index, seek) {
  const details = position(state, move, seek);
  const toggle = h("button", { "aria-expanded": "false" }, "Show");
  const cost = signedPoints(-move.cost);
  // A guess gives no reason, because the move that it doubts may well be the better one.
  const why = !isGuess(review) && h("p.note.why", {}, move.why);
  const element = h(
    "li",
    { "data-turn": move.turn },
    vary(h("span.pin", {}, index + 1), { colour: SEAT_COLOURS[move.seat] }),
    h(".words", {}, whatWasPlayed(state, move), whatWasBetter(review, move), why),
    h(".price", {}, !isGuess(review) && h("b.cost", {}, cost), toggle),
    details,
  );
  function expand(expanded) {
    toggle.setAttribute("aria-expanded", expanded);
    details.hidden = !expanded;
    if (expanded) element.scrollIntoView({ block: "nearest" });
  }
  toggle.addEventListener("click", () => expand(details.hidden));
  function open() {
    toggle.focus();
    expand(true);
  }
  return { element, open };
}

function whatWasPlayed(state, { turn, seat, action, position: { top, pile_size: size } }) {
  const played =
    action === FLIP
      ? sentence(state, seat, "flip")
      : [sentence(state, seat, "play"), miniCard(action)];
  const pile = top === null ? "an empty pile" : [miniCard(top), `(${counted(size, "card")})`];
  return h("p", {}, `Turn ${turn}: `, played, " on ", pile);
}

function whatWasBetter(review, { better, position: { matching } }) {
  const label = isGuess(review) ? "Its choice:" : "Better:";
  const advice = better === FLIP ? `${label} flip` : [label, miniCard(better)];
  return h("p.better", {}, advice, matching.includes(better) && "to take the pile");
}

/** What the mover had before it, with the card played and the better one marked. */
function position(state, { turn, action, better, position: seen }, seek) {
  const marked = (card) =>
    flag(miniCard(card), { "was-played": card === action, "was-better": card === better });
  const cards = (label, held) =>
    held.length > 0 && h("p", {}, h("b", {}, label), held.map(marked));
  const safe = seen.hand.filter((card) => !seen.matching.includes(card));
  const counts = seen.counts.map((count, holder) => `${seatName(state, holder)} ${count}`);
  const tail = `${counted(seen.tail_size, "card")}, ${seen.matches_in_tail} matching the pile`;
  return h(
    ".moment",
    { hidden: true },
    cards("Safe to play", safe),
    cards("Would take the pile", seen.matching),
    h("p", {}, h("b", {}, "Tail"), tail),
    h("p", {}, h("b", {}, "Cards held"), counts.join(", ")),
    seek && h("button", { onclick: () => seek(turn - 1) }, "Go to this turn"),
  );
}
