// What the next game will be: the player's choices, unless the command line has made newer ones.

import { ask, randomToken } from "./api.js";
import { hasOptions, levelNamed, offeredAgent } from "./levels.js";
import { saveSettings, settings } from "./memory.js";

const DEFAULT_LEVEL = "normal";
const DEFAULT_CHOICE = {
  // `null` asks for the rules that the server opens the game with.
  rules: null,
  watch: false,
  level: null,
  // The agent that was chosen for every CPU, and by seat those that were chosen one by one.
  everyCpu: null,
  cpus: [],
};

export const choiceFor = (gameName) => ({ ...DEFAULT_CHOICE, ...settings.choices[gameName] });

export function choose(gameName, changes) {
  const choice = { ...choiceFor(gameName), ...changes };
  saveSettings({ game: gameName, choices: { ...settings.choices, [gameName]: choice } });
}

/**
 * The options of the level that a preset has to keep. That is the level whose CPU is in every
 * seat, or else the one that was last chosen, or else the one that these rules belong to.
 */
export function levelOptions({ game, rules, cpus }, offer) {
  const level =
    offer.levels.find(({ cpu }) => cpus.every((name) => name === null || name === cpu)) ??
    levelNamed(choiceFor(game).level, offer) ??
    offer.levels.find((one) => hasOptions(rules, one.rules));
  return level?.rules ?? {};
}

/** Each seat's agent, or `null` for the player. The most specific choice that is on offer wins. */
export function cpusFor({ watch, level, everyCpu, cpus }, offer) {
  const isOffered = (name) => offeredAgent(name, offer) !== null;
  const defaults = watch ? offer.watched_cpus : offer.cpus;
  return defaults.map((byDefault, seat) => {
    if (byDefault === null) return null;
    return [cpus[seat], everyCpu, levelNamed(level, offer)?.cpu, byDefault].find(isOffered);
  });
}

/** What the server was started with. An old tab can outlast it, so each new game asks again. */
export async function askOpening() {
  const opening = await ask("opening");
  const isNewCommandLine = opening.id && opening.id !== settings.openingId;
  if (isNewCommandLine && !opening.replay)
    saveSettings({ openingId: opening.id, game: opening.game, choices: {} });
  return opening;
}

/** Open a game with `changes` to the remembered choice, and return `{key}`. */
export async function openGame(opening, { game = settings.game ?? opening.game, ...changes }) {
  const choice = { ...choiceFor(game), ...changes };
  const offer = await ask("offer", { game, rules: choice.rules });
  // The level fills in the options that remembered rules lack.
  const level = levelNamed(choice.level, offer) ?? levelNamed(DEFAULT_LEVEL, offer);
  const fromLevel = choice.rules ? level.rules : {};
  const opened = await ask("open_game", {
    game,
    rules: { ...offer.rules, ...fromLevel, ...choice.rules },
    watch: choice.watch,
    cpus: cpusFor(choice, offer),
    token: randomToken(),
  });
  choose(game, choice);
  return opened;
}
