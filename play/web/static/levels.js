// The levels: who sits at each, which one is in play, and what the page calls them.
//
// An offer lists its `levels` from the weakest up, each as `{name, cpu, rules}`. An agent of the
// user's own keeps its seat at every level, and its own `levels` give its name at each of them.

import { capital } from "./words.js";

/** Whether `rules` have these options. `preset` only says where the other options came from. */
export const hasOptions = (rules, options) =>
  Object.keys(options).every((name) => name === "preset" || options[name] === rules[name]);

export const levelNamed = (name, offer) => offer.levels.find((level) => level.name === name);

/** "Easy" for a level that has a name, and "Level 3" for one that goes by its number. */
export const levelTitle = ({ name }) => (/^\d+$/.test(name) ? `Level ${name}` : capital(name));

/** The user's own agent that is called `name` at some level, if there is one. */
export const ownAgent = (name, offer) =>
  offer.agents.find(({ levels }) => Object.values(levels).includes(name));

/** Who takes over the seat of the agent called `name` when `level` is chosen. */
export const cpuAt = (level, name, offer) => ownAgent(name, offer)?.levels[level.name] ?? level.cpu;

/** The level that every CPU plays at, if there is one. */
export function levelInPlay({ cpus, rules }, offer) {
  const seated = cpus.filter((name) => name !== null);
  return offer.levels.find(
    (level) =>
      hasOptions(rules, level.rules) && seated.every((name) => name === cpuAt(level, name, offer)),
  );
}

/** The agent called `name`, if the server can seat it. A weakened one has a shorter `label`. */
export function offeredAgent(name, offer) {
  const listed = offer.agents.find((agent) => agent.name === name);
  if (listed) return listed;
  const level = offer.levels.find((one) => cpuAt(one, name, offer) === name);
  if (!level) return null;
  const own = ownAgent(name, offer);
  const label = name === level.cpu ? levelTitle(level) : `${own.name}, ${levelTitle(level)}`;
  return { name, label, untrained: own?.untrained };
}
