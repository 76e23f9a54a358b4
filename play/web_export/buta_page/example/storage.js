// Keeping the game and the CPU's level through a reload. Each tab has its own.
//
// A browser may block storage, and then even naming `sessionStorage` throws. The game goes on
// without it.

const KEY = `buta ${new URL(".", import.meta.url).pathname}`;
const LEVEL_KEY = `${KEY} level`;

export function saveGame({ rules, opener, turns }) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ rules, opener, turns }));
  } catch {}
}

/** The `opener` and `turns` of the saved game, or null if there is none with these rules. */
export function savedGame(rules) {
  try {
    const saved = JSON.parse(sessionStorage.getItem(KEY));
    const sameRules = JSON.stringify(saved.rules) === JSON.stringify(rules);
    const isSeat =
      Number.isInteger(saved.opener) && saved.opener >= 0 && saved.opener < rules.players;
    return sameRules && isSeat ? saved : null;
  } catch {
    return null;
  }
}

export function saveLevel(level) {
  try {
    sessionStorage.setItem(LEVEL_KEY, level);
  } catch {}
}

export function savedLevel() {
  try {
    return sessionStorage.getItem(LEVEL_KEY);
  } catch {
    return null;
  }
}
