// The ranks of cards, which are all that counts in Pig.

const RANKS_IN_A_SUIT = 13;

export const rankOf = (card) => card % RANKS_IN_A_SUIT;
export const byRank = (cards) => cards.toSorted((one, other) => rankOf(one) - rankOf(other));
export const isFourOfAKind = (cards) => cards.length === 4 && new Set(cards.map(rankOf)).size === 1;
