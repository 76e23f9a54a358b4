// The card that ends a game.

import { face } from "./art/faces.js";
import { focusGame } from "./dialogs.js";
import { flag, h } from "./dom.js";
import { levelTitle } from "./levels.js";
import { keep, tab } from "./memory.js";
import { confetti } from "./motion.js";
import { signalMore } from "./scrolling.js";
import { playSound } from "./sound.js";
import { announce, counted, report, seatName } from "./words.js";

const UNFINISHED = { title: "The game stops here.", summary: "It was not played to the end." };
const DRAWN = { title: "A draw.", summary: "The game had stalled." };

/** `{title, summary, rows, winners}`. The rows are `{seat, place, detail, won, lost}`, by place. */
export function outcomeOf(game, state) {
  const stopped = state.drawn ? DRAWN : UNFINISHED;
  const { title, summary, rows = [] } = state.view.over ? game.outcome(state) : stopped;
  const winners = rows.filter((row) => row.won).map((row) => row.seat);
  return { title, summary, rows, winners };
}

/** `suggestion` is another level to offer, as `streak.js` gives it, or `null`. */
export function resultCard(host, state, { title, summary, rows, winners }, score, suggestion) {
  const showsWins = rows.length > 0 && score.games > 0 && !score.mixed;
  const line = ({ seat, place, detail, won, lost }) => {
    const row = h(
      "li",
      { "data-seat": seat },
      h("span.place", {}, place),
      face(seat),
      h("b", {}, seatName(state, seat)),
      h("span.detail", {}, detail),
      showsWins && h("span.wins", { title: "Games won so far" }, `★ ${score.wins[seat]}`),
    );
    return flag(row, { won, lost, sad: lost });
  };
  function hide() {
    card.hidden = true;
    focusGame();
  }
  function onkeydown({ key }) {
    if (key === "Escape") hide();
  }
  // The card takes the focus, and not its first button, which a late Space would press.
  const card = h(
    "section.result",
    { "aria-label": "Result", tabindex: -1, onkeydown },
    h("h2", {}, title),
    h("p", {}, summary),
    signalMore(h(".places.scrolls", {}, h("ol", {}, rows.map(line)))),
    showsWins && h("p.note", {}, `★ Wins in ${counted(score.games, "game")} at this table`),
    score.mixed && h("p.note", {}, "The CPUs were changed during this game, so it is not scored."),
    suggestion && suggestionRow(host, suggestion),
    h(
      ".buttons",
      {},
      h(
        "button.primary",
        { onclick: host.again },
        host.replaying ? "From the start" : "Play again",
      ),
      host.review && h("button", { onclick: host.review }, "Review"),
      h("button", { onclick: host.save }, "Save replay"),
      h("button", { onclick: hide }, "Hide"),
    ),
  );
  report(title, summary);
  if (suggestion) announce(`${suggestion.reason} ${invitation(suggestion.level)}.`);
  // A reload shows the card again, but that is no new result.
  if (host.replaying || !tab.kept.cheered) cheer(winners.includes(state.view.seat));
  return card;
}

const invitation = (level) => `Try ${levelTitle(level)}`;

function suggestionRow(host, { level, reason }) {
  const accept = h("button", { onclick: () => host.setLevel(level) }, invitation(level));
  return h(".suggestion", {}, h("p", {}, reason), accept);
}

function cheer(won) {
  keep({ cheered: true });
  playSound(won ? "win" : "end");
  if (won) confetti();
}
