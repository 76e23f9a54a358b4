// The Review of a game: the win chances over time, luck against skill, and the costliest moves.

import { miniCard } from "../art/cards.js";
import { section } from "../coach.js";
import { flag, h, picture, vary } from "../dom.js";
import { counted, seatName, sentence } from "../words.js";

const FLIP = 54;
const COLOURS = ["#c9423f", "#2472c8", "#1f7a55", "#7449a8", "#a86a00"];
const [MOST_MISTAKES, MOST_FLIPS] = [5, 3];
const NOTABLE_LUCK = 0.05;

const isDoubt = (mistake) => !("margin" in mistake);
const whole = (chance) => `${Math.round(100 * chance)}%`;
const signed = new Intl.NumberFormat("en", { signDisplay: "exceptZero", maximumFractionDigits: 0 });
const points = (change) => signed.format(100 * change).replace("-", "−");

/** `seek(step)` shows a step of a replay, and is missing after a live game. */
export function reviewOf(state, review, seek) {
  const own = review.seats.find((seat) => seat.person);
  const mistakes = [...review.mistakes, ...review.doubts]
    .filter(({ seat }) => !own || seat === own.seat)
    .slice(0, MOST_MISTAKES);
  const source = review.exact
    ? "Exact: the win chances with perfect play from each position on."
    : `An estimate: the win chances if ${review.estimated_by} played on in every seat.`;
  return [
    own && h("p.verdict", {}, verdict(state, review, own)),
    section(
      "Win chance, turn by turn",
      chart(state, review, own, mistakes),
      h("p.note.source", {}, source),
    ),
    section("Luck against skill, in points of win chance", totals(state, review)),
    section(
      "Costliest moves",
      mistakes.length
        ? h(
            "ol.mistakes",
            {},
            mistakes.map((mistake, index) => mistakeLine(state, review, mistake, index, seek)),
          )
        : h("p", {}, noMistakes(review)),
      mistakes.some(isDoubt) &&
        h(
          "p.note",
          {},
          `A “maybe” is not proven: ${review.estimated_by} prefers it, and the estimate fell after the move that was played.`,
        ),
    ),
    swings(state, review, own),
  ];
}

function verdict(state, { fair_share: fair, rules }, { seat, luck, skill }) {
  const whom = seat === state.view.seat ? "you" : "the player";
  const effect = (change) =>
    `${change < 0 ? "cost" : "gave"} ${whom} ${counted(Math.round(100 * Math.abs(change)), "point")}`;
  const start = `A fair share of the win is ${whole(fair)}.`;
  if (!rules.hand) return `${start} These rules leave no choices, so the rest was luck.`;
  return `${start} Luck ${effect(luck)}, and the players’ choices ${effect(skill)}.`;
}

function noMistakes({ exact, rules }) {
  if (!rules.hand) return "None: every turn is a flip.";
  return exact ? "None: every move was the best." : "No single move was clearly wrong.";
}

/** The flips that changed their player's win chance most. */
function swings(state, { moves }, own) {
  const flips = moves
    .filter(({ seat, luck }) => (!own || seat === own.seat) && Math.abs(luck) >= NOTABLE_LUCK)
    .sort((one, other) => Math.abs(other.luck) - Math.abs(one.luck))
    .slice(0, MOST_FLIPS);
  const line = ({ turn, seat, card, luck }) =>
    h(
      "li",
      {},
      h("div", {}, h("p", {}, `Turn ${turn}: ${sentence(state, seat, "flip")}`, miniCard(card))),
      h(luck < 0 ? "b.cost" : "b.better", {}, points(luck)),
    );
  return flips.length > 0 && section("Luckiest and unluckiest flips", h("ol", {}, flips.map(line)));
}

function chart(state, { win_chances: chances, seats }, own, mistakes) {
  const turns = Math.max(chances.length - 1, 1);
  const line = ({ seat }) => {
    const path = chances.map((row, turn) => `${(100 * turn) / turns},${100 - 100 * row[seat]}`);
    const kind = !own || own.seat === seat ? "own" : "other";
    return `<polyline class="${kind}" stroke="${COLOURS[seat]}" points="${path.join(" ")}"/>`;
  };
  const lines = picture("", "0 0 100 100", seats.toReversed().map(line).join(""));
  lines.setAttribute("preserveAspectRatio", "none");
  const pins = mistakes.map(({ turn, seat }, index) =>
    vary(pin(index, seat), { x: (turn - 1) / turns, y: chances[turn - 1][seat] }),
  );
  const ends = seats.map(({ seat, result }) => `${seatName(state, seat)} ${whole(result)}`);
  return h(
    ".chart",
    { role: "img", "aria-label": `Win chances, ending at: ${ends.join(", ")}` },
    h(".y-axis", {}, ...["100%", "50%", "0%"].map((label) => h("span", {}, label))),
    h(".plot", {}, lines, pins.toReversed()),
    h(".x-axis", {}, h("span", {}, "Start"), h("span", {}, `Turn ${chances.length - 1}`)),
  );
}

const pin = (index, seat) => vary(h("span.pin", {}, `${index + 1}`), { colour: COLOURS[seat] });

function totals(state, { seats, over }) {
  const row = ({ seat, luck, skill, result, person }) =>
    flag(
      h(
        "tr",
        {},
        h("th", {}, vary(h("span.key"), { colour: COLOURS[seat] }), seatName(state, seat)),
        [points(luck), points(skill), whole(result)].map((figure) => h("td", {}, figure)),
      ),
      { own: person },
    );
  const titles = ["", "Luck", "Skill", over ? "Result" : "Now"].map((title) => h("th", {}, title));
  return h("table.totals", {}, h("tr", {}, titles), seats.map(row));
}

function mistakeLine(state, { exact }, mistake, index, seek) {
  const { turn, seat, action, better, cost, margin, top, pile_size: size } = mistake;
  const pile = top === null ? ["an empty pile"] : [miniCard(top), `(${counted(size, "card")})`];
  const played = action === FLIP ? "flip" : "play";
  const price = exact
    ? `−${(100 * cost).toFixed(1)}`
    : points(-cost) + (isDoubt(mistake) ? "?" : ` ± ${Math.round(100 * margin)}`);
  return h(
    "li",
    { "data-turn": turn },
    pin(index, seat),
    h(
      "div",
      {},
      h(
        "p",
        {},
        `Turn ${turn}: ${sentence(state, seat, played)}`,
        action !== FLIP && miniCard(action),
        " on ",
        pile,
      ),
      h(
        "p.better",
        {},
        isDoubt(mistake) ? "Maybe:" : "Better:",
        better === FLIP ? " flip" : miniCard(better),
      ),
    ),
    h("b.cost", {}, price),
    seek && h("button", { onclick: () => seek(turn - 1) }, "Show"),
  );
}
