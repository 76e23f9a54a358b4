// How a deal and a match of Pig ended, in words.

import { range } from "../dom.js";
import { counted, letters, listed, seatName, sentence } from "../words.js";

/** `tied` means that the loser did touch, in the same tick as the last of the others. */
export function dealStory(state, { loser, out, first }, tied) {
  if (loser === null)
    return { title: "Nobody loses.", detail: "No nose was touched, so the deal is void." };
  const word = letters(state.rules.word).slice(0, state.view.losses[loser]).join("-").toUpperCase();
  const is = loser === state.view.seat ? "are" : "is";
  const parts = [
    `${listed(first.map((seat) => seatName(state, seat)))} touched first.`,
    tied && "The last ones were level, so chance decided.",
    !out && `Letters: ${word}.`,
  ];
  return {
    title: `${sentence(state, loser, "lose")}${out ? ` and ${is} out` : " the deal"}!`,
    detail: parts.filter(Boolean).join(" "),
  };
}

export function outcome(state) {
  const { winners, losses, players, deal } = state.view;
  if (!winners) return { title: "Time is up.", summary: "The match reached its limit of ticks." };
  const rows = range(players).map((seat) => {
    const won = winners.includes(seat);
    return {
      seat,
      won,
      lost: !won,
      place: won ? "Win" : "Out",
      detail: `${counted(losses[seat], "deal")} lost`,
    };
  });
  return {
    title: `${sentence(state, winners, "win")}!`,
    summary: `The last two at the table, after ${counted(deal, "deal")}.`,
    rows: rows.sort((one, other) => other.won - one.won),
  };
}
