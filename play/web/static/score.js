// The running score. Each set of rules and players has its own, so that the figures compare.

import { saveTab, tab } from "./memory.js";

const seriesOf = ({ game, rules, cpus }) =>
  JSON.stringify([game, { ...rules, preset: null }, cpus]);

/** `{games, wins}`, with the wins by seat. */
export function scoreOf(state) {
  return tab.scores[seriesOf(state)] ?? { games: 0, wins: state.cpus.map(() => 0) };
}

/** Count the game `key`, unless it was counted before a reload. */
export function countGame(key, state, winners) {
  if (tab.scored === key) return;
  const { games, wins } = scoreOf(state);
  const score = { games: games + 1, wins: wins.map((won, seat) => won + winners.includes(seat)) };
  saveTab({ scored: key, scores: { ...tab.scores, [seriesOf(state)]: score } });
}
