// The ranks of cards, which are all that counts in Pig.

import { rankOf } from "../art/cards.js";

export const byRank = (cards) => cards.toSorted((one, other) => rankOf(one) - rankOf(other));
export const isFourOfAKind = (cards) => cards.length === 4 && new Set(cards.map(rankOf)).size === 1;
