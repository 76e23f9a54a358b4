// The Coach's advice in Buta no Shippo: one move with its reason, and then the others in groups.

import { cardName, miniCard } from "../art/cards.js";
import { h } from "../dom.js";

// The server's kinds of move, in the order in which they are listed.
const KINDS = { flip: "Flip", safe: "Safe", joker: "Joker", take: "Take the pile" };
// An agent without win chances has no ranking, so a move counts as likely from this share on.
const LIKELY = 0.5;

/**
 * The advice as `parts` to show and as `words` to say. `moves` begin with the first choice, and
 * `values` is the server's answer on the win chances, or `null` if `coach` gives only its picks.
 */
export function summary({ coach, moves: [first, ...others], values, why }) {
  const label = others.length > 0 ? labelOf(coach, values) : "First choice";
  const purpose = first.kind === "take" ? " to take the pile" : "";
  const isFlip = first.kind === "flip";
  const lead = h(
    "p.first-choice",
    { "data-action": first.action },
    h("span.note", {}, `${label}: `),
    h("b", {}, isFlip ? "Flip" : ["Play ", miniCard(first.action), purpose]),
  );
  const groups = groupsOf(first, others, values)
    .filter(([, moves]) => moves.length > 0)
    .map(([title, moves]) => h(".alike", {}, h("h3", {}, title), byKind(moves)));
  const move = isFlip ? "flip" : `play the ${cardName(first.action)}${purpose}`;
  return {
    parts: [lead, why && h("p.why", {}, why), ...groups],
    words: `${label}: ${move}. ${why ?? ""}`.trim(),
  };
}

function labelOf(coach, values) {
  if (!values) return `${coach} picks`;
  return values.certainty === "guess" ? "Best guess" : "First choice";
}

/** Pairs of a title and its moves. */
function groupsOf(first, others, values) {
  if (!values)
    return [["It may also pick", others.filter(({ chance }) => chance >= LIKELY * first.chance)]];
  if (values.certainty === "guess") return [["Other moves", others]];
  return [
    ["About as good", others.filter((move) => !move.mistake)],
    ["Worse", others.filter((move) => move.mistake)],
  ];
}

function byKind(moves) {
  const lines = Object.entries(KINDS).map(([kind, name]) => {
    const actions = moves.filter((move) => move.kind === kind).map((move) => move.action);
    const cards = kind === "flip" ? [] : actions.toSorted((one, other) => one - other);
    return actions.length > 0 && h("li", {}, h("span", {}, name), cards.map(miniCard));
  });
  return h("ul", {}, lines);
}
