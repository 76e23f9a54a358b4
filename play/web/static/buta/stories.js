// The rules, turns and end of a game of Buta no Shippo, in words.

import { cardName } from "../art/cards.js";
import { counted, ordinal, sentence } from "../words.js";

/** The rules as lines of `{full, brief}`. A rule that the felt makes plain has no brief form. */
export function ruleLines({ match, hand, jokers, after_take }) {
  const alike = match === "suit" ? "suit" : "suit or rank";
  const lines = [
    { full: `The same ${alike} takes the pile`, brief: `Same ${alike} takes` },
    hand && { full: "Taken cards can be played" },
    !hand && { full: "Pure luck, at every level", brief: "Pure luck" },
    jokers > 0 && { full: "A joker sends your cards back", brief: "Jokers" },
    after_take === "again" && { full: "The taker goes again", brief: "Taker goes again" },
    { full: "Fewest cards wins", brief: "Fewest cards wins" },
  ];
  return lines.filter(Boolean);
}

export const HINT = "Flip any card of the ring. If it matches, you take the pile.";

export const opening = (state) => `${sentence(state, state.view.first, "go")} first.`;

export function turnStory(state) {
  const [{ type, seat, card }, effect] = state.view.events;
  const story = `${sentence(state, seat, type)} the ${cardName(card)}`;
  if (!effect?.cards) return `${story}.`;
  const cards = counted(effect.cards, "card");
  if (effect.type === "joker") return `${story}, which sends back ${cards}.`;
  const again = state.view.mover === seat ? ` ${sentence(state, seat, "go")} again.` : "";
  return `${story}. A match! ${sentence(state, seat, "take")} ${cards}.${again}`;
}

export function yourTurn({ mover, seat, top, pile_size: size }) {
  if (mover === null || mover !== seat) return "";
  if (top === null) return "Your turn. The pile is empty.";
  return `Your turn. The ${cardName(top)} tops a pile of ${size}.`;
}

export function outcome(state) {
  const { places, losers, counts, truncated } = state.view;
  if (truncated) return { title: "A draw.", summary: "The game reached its limit of turns." };
  const rows = places.map((place, seat) => {
    const isShared = places.filter((other) => other === place).length > 1;
    const cards = counted(counts[seat], "card");
    const lost = losers.includes(seat);
    return {
      seat,
      place: isShared ? `=${ordinal(place)}` : ordinal(place),
      detail: lost ? `${cards} · lost` : cards,
      won: place === 1,
      lost,
    };
  });
  const winners = rows.filter((row) => row.won).map((row) => row.seat);
  rows.sort((one, other) => places[one.seat] - places[other.seat]);
  if (!losers.length)
    return { title: "All level!", summary: "Everybody shares first place.", rows };
  return {
    title:
      winners.length > 1
        ? `${sentence(state, winners, "share")} first place!`
        : `${sentence(state, winners, "win")}!`,
    summary: `${sentence(state, losers, "lose")}, with ${counted(counts[losers[0]], "card")}.`,
    rows,
  };
}
