// All that the page remembers. A tab keeps its own settings, game and scores across a reload, and
// a new tab starts with the settings that were last changed in this browser.

const STORAGE_KEY = "pigpen";
const FORMAT = 2;
const DEFAULT_SETTINGS = {
  format: FORMAT,
  game: null,
  // The next game of each kind, by the game's name. `choices.js` describes an entry.
  choices: {},
  // The slider's position and the Coach's agent, by the game's name.
  speeds: {},
  coaches: {},
  // Whether the Coach and the list of the last moves are open.
  coaching: false,
  listing: innerWidth >= 1200,
  muted: false,
  // The server's id for the command line that these settings have taken in.
  openingId: null,
};

// Any use of a storage throws where site data is blocked, and a write also when it is full. The
// page then plays as usual, and forgets at a reload.

function read(storage) {
  try {
    return JSON.parse(globalThis[storage].getItem(STORAGE_KEY));
  } catch {
    return null;
  }
}

/** Returns whether the value was stored. */
function write(storage, value) {
  try {
    globalThis[storage].setItem(STORAGE_KEY, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Format 1 had no number, and its levels of Pig left these options at the rules' defaults. */
function migrated(stored) {
  if (!stored || stored.format) return stored;
  const rules = stored.choices?.pig?.rules ?? {};
  const defaults = Object.entries({ notice_looking: 0.5, notice_busy: 0.25, speed: 0.7 });
  if (defaults.every(([name, value]) => rules[name] === value))
    for (const [name] of defaults) delete rules[name];
  return stored;
}

function recallTab() {
  const stored = read("sessionStorage");
  const storedSettings = stored?.settings ?? migrated(read("localStorage"));
  return {
    key: null,
    server: null,
    kept: {},
    scores: {},
    streaks: {},
    ...stored,
    settings: { ...DEFAULT_SETTINGS, ...storedSettings },
  };
}

/** `key` and `server` say where the tab's game is, and `kept` is what `keep` was told of it. */
export const tab = recallTab();
export const { settings } = tab;

/** Returns whether the changes will outlast a reload. */
export function saveTab(changes = {}) {
  Object.assign(tab, changes);
  return write("sessionStorage", tab);
}

export function saveSettings(changes) {
  Object.assign(settings, changes);
  write("localStorage", settings);
  saveTab();
}

/** Remember something that the server does not know of this game, until the next one begins. */
export function keep(changes) {
  saveTab({ kept: { ...tab.kept, ...changes } });
}
