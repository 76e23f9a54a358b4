// Wins or losses in a row, and the next level that they earn an offer of.

import { levelInPlay } from "./levels.js";
import { keep, saveTab, tab } from "./memory.js";

const STREAK = 3;
// Where most seats do not win, three losses in a row are too common to mean anything.
const LONG_STREAK = 5;
const NO_STREAK = { wins: 0, losses: 0, suggestions: 0 };

const streakIn = (series) => tab.streaks[series] ?? NO_STREAK;

function update(series, changes) {
  saveTab({ streaks: { ...tab.streaks, [series]: { ...streakIn(series), ...changes } } });
}

/** Count the player's result in a series of `score.js`. */
export function extendStreak(series, won) {
  const { wins, losses } = streakIn(series);
  update(series, won ? { wins: wins + 1, losses: 0 } : { wins: 0, losses: losses + 1 });
}

/** `{level, reason}` to show with this game's result, or `null`. A reload gets the same again. */
export function suggestLevel(series, state, offer) {
  if (tab.kept.suggestion) return tab.kept.suggestion;
  const suggestion = dueSuggestion(streakIn(series), state, offer);
  if (suggestion) {
    keep({ suggestion });
    update(series, { wins: 0, losses: 0, suggestions: streakIn(series).suggestions + 1 });
  }
  return suggestion;
}

function dueSuggestion({ wins, losses, suggestions }, state, offer) {
  const place = offer.levels.indexOf(levelInPlay(state, offer));
  if (place === -1 || offer.pure_luck) return null;
  // Each suggestion doubles the streak that the next one takes, so that the page does not nag.
  const patience = 2 ** suggestions;
  const losingStreak = offer.fair_share < 0.5 ? LONG_STREAK : STREAK;
  const [easier, harder] = [offer.levels[place - 1], offer.levels[place + 1]];
  if (harder && wins >= STREAK * patience)
    return { level: harder, reason: `${wins} wins in a row!` };
  if (easier && losses >= losingStreak * patience)
    return { level: easier, reason: "Want an easier game?" };
  return null;
}
