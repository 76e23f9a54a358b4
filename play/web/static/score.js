// The running score. Each set of rules and CPUs is a series of its own, which is scored apart.

import { keep, saveTab, tab } from "./memory.js";
import { outcomeOf } from "./result.js";
import { extendStreak } from "./streak.js";

export const seriesOf = ({ game, rules, cpus }) =>
  JSON.stringify([game, { ...rules, preset: null }, cpus]);

const NEW_GAME = {
  step: 0,
  // Every series in which the game has made a step since the player's first move.
  played: [],
  // Whether the game is in its series' `games`, and whether its winners are in its `wins`.
  counted: false,
  credited: false,
};

const progress = () => tab.kept.score ?? NEW_GAME;
const totals = (series, state) => tab.scores[series] ?? { games: 0, wins: state.cpus.map(() => 0) };

/** `{games, wins, mixed}`, with the wins by seat. A `mixed` game has had its CPUs changed. */
export function scoreOf(state) {
  const { played, counted } = progress();
  return { ...totals(counted ? played[0] : seriesOf(state), state), mixed: played.length > 1 };
}

/**
 * Take in each state that the server sends, before it is shown. A game counts once it is over or
 * the player is out, and its winners are credited at its end. A mixed game belongs to no series.
 */
export function keepScore(game, state) {
  let { step, played, counted, credited } = progress();
  if (state.begun && state.step !== step && !counted)
    played = [...new Set([...played, seriesOf(state)])];
  const ended = state.view.over || state.drawn;
  if (played.length === 1 && !credited && (ended || game.isOut?.(state))) {
    const { games, wins } = totals(played[0], state);
    const winners = ended ? outcomeOf(game, state).winners : [];
    const score = {
      games: counted ? games : games + 1,
      wins: wins.map((won, seat) => (winners.includes(seat) ? won + 1 : won)),
    };
    saveTab({ scores: { ...tab.scores, [played[0]]: score } });
    const { seat } = state.view;
    const isDraw = ended && winners.length === 0;
    if (seat !== null && !counted && !isDraw) extendStreak(played[0], winners.includes(seat));
    counted = true;
    credited = ended;
  }
  keep({ score: { step: state.step, played, counted, credited } });
}
