// How a deal and a match of Pig ended, in words.

import { rankName, rankOf } from "../art/cards.js";
import { tab } from "../memory.js";
import { counted, listed, ordinal, seatName, sentence } from "../words.js";

/** `touches` has the seats that touched in each tick, and `fours` the hands of four of a kind. */
export function dealStory(state, end) {
  const { loser, out, touches, fours, ticks } = end;
  const name = (seat) => seatName(state, seat);
  if (loser === null)
    return { title: "Nobody loses.", lines: ["No nose was touched, so the deal is void."] };
  const loses = sentence(state, loser, "lose");
  const is = loser === state.view.seat ? "are" : "is";
  const title = out ? `${loses} and ${is} out!` : `${loses} the deal!`;
  if (!touches.length)
    return { title, lines: [`Nobody touched in ${ticks} ticks, so the smallest sets lose.`] };
  const hands = fours.map(
    ({ seat, cards }) => `${name(seat)} had four ${rankName(rankOf(cards[0]))}s`,
  );
  const order = touches.map((seats) => seats.map(name).join(" + ")).join(" → ");
  return { title, lines: [`${listed(hands)}.`, `Noses: ${order}.`, whyLost(state, end)] };
}

function whyLost(state, { loser, touches, deal, unwarned }) {
  const last = touches.at(-1);
  if (loser === state.view.seat && tab.kept.lockedIn?.includes(deal))
    return "You had pressed too soon, so your nose was locked when you needed it.";
  if (unwarned) return "All the others touched at once, so there was no paw to follow.";
  if (!last.includes(loser)) return `${seatName(state, loser)} did not touch in time.`;
  const person = last.find((seat) => state.people.includes(seat));
  if (person === undefined || !state.history.people_win_ties)
    return "The last were level, so chance decided.";
  const spared = person === state.view.seat ? "you" : "the player";
  return `The last were level, and a tie goes to ${spared}.`;
}

/** For each seat that touched, its place in the race. Seats that were level share one. */
export function touchPlaces(touches) {
  const places = [];
  let ahead = 0;
  for (const seats of touches) {
    for (const seat of seats) places[seat] = ordinal(ahead + 1);
    ahead += seats.length;
  }
  return places;
}

/** The title, summary and rows of the result card. */
export function outcome(state) {
  const { winners, deal, players } = state.view;
  const rows = [...rowsOfThoseIn(state), ...rowsOfThoseOut(state)];
  if (!winners) {
    const summary =
      "The match reached its limit of ticks. Those still in are ranked by lost deals.";
    return { title: "Time is up.", summary, rows };
  }
  if (winners.length === players)
    return { title: "Nobody loses.", summary: "The only deal was void.", rows };
  const after = `after ${counted(deal, "deal")}.`;
  if (winners.length > 2) return { title: "All but one win!", summary: `Still in ${after}`, rows };
  return { title: `${sentence(state, winners, "win")}!`, summary: `The last two ${after}`, rows };
}

/** Winners share the first place. Where time ran out there are none, and fewer losses are better. */
function rowsOfThoseIn(state) {
  const { winners, losses, seats } = state.view;
  function place(seat) {
    if (winners) return "=1st";
    const better = seats.filter((other) => losses[other] < losses[seat]);
    const level = seats.filter((other) => losses[other] === losses[seat]);
    return `${level.length > 1 ? "=" : ""}${ordinal(better.length + 1)}`;
  }
  const bestFirst = seats.toSorted((one, other) => (winners ? 0 : losses[one] - losses[other]));
  return bestFirst.map((seat) => ({
    seat,
    won: winners !== null,
    lost: false,
    place: place(seat),
    detail: lostDeals(state, seat) ?? "",
  }));
}

function rowsOfThoseOut(state) {
  const lastOutFirst = state.history.gone_out.toReversed();
  return lastOutFirst.map((seat, index) => ({
    seat,
    won: false,
    lost: true,
    place: ordinal(state.view.seats.length + index + 1),
    detail: lostDeals(state, seat) ?? "out",
  }));
}

/** Without a word a seat can lose only once, so the count is left out. */
function lostDeals({ rules, view }, seat) {
  return rules.word ? `lost ${counted(view.losses[seat], "deal")}` : null;
}
