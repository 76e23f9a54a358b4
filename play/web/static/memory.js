// What the page remembers. Settings belong to the browser, and a game and its score to one tab.

const NAME = "pigpen";

export const settings = {
  game: null,
  // For each game: `{rules, watch, level, cpus}`, where `cpus` are the seats chosen one by one.
  choices: {},
  speeds: {},
  coaches: {},
  coaching: false,
  listing: innerWidth >= 1200,
  muted: false,
  openingId: null,
  ...JSON.parse(localStorage.getItem(NAME)),
};

export function saveSettings(changes = {}) {
  localStorage.setItem(NAME, JSON.stringify(Object.assign(settings, changes)));
}

function recallTab() {
  const stored = JSON.parse(sessionStorage.getItem(NAME));
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  // A duplicated tab starts with a copy of the storage, and must not share the original's game.
  const duplicate = stored?.open && !reloaded && !document.wasDiscarded;
  return { key: null, scores: {}, scored: null, ...stored, ...(duplicate && { key: null }) };
}

export const tab = recallTab();

export function saveTab(changes = {}) {
  sessionStorage.setItem(NAME, JSON.stringify(Object.assign(tab, { open: true }, changes)));
}

addEventListener("pagehide", () => saveTab({ open: false }));
addEventListener("pageshow", () => saveTab());
