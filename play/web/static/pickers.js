// The drop-down lists of agents: at each seat, in the Coach and in the Custom panel.

import { fill, h } from "./dom.js";
import { offeredAgent } from "./levels.js";

export const UNTRAINED = "not trained for this table";

// The agents that each picker lists, as JSON.
const contents = new WeakMap();

/**
 * The offer's agents, and after them those of `seated` that it does not list. Such an agent plays
 * at a level, or plays on although its file has left the agent folder.
 */
export function agentsWith(seated, offer) {
  const agents = seated.map((name) => offeredAgent(name, offer) ?? { name });
  const byName = new Map([...offer.agents, ...agents].map((agent) => [agent.name, agent]));
  return [...byName.values()];
}

export function agentOptions(agents) {
  return agents.map(({ name, label = name, about, untrained }) =>
    h("option", { value: name, title: about }, untrained ? `${label} (${UNTRAINED})` : label),
  );
}

/** A picker that is up to date is left alone, because a change would disturb its open list. */
export function listAgents(picker, agents, selected) {
  const wanted = JSON.stringify(agents);
  if (contents.get(picker) !== wanted) fill(picker, agentOptions(agents));
  contents.set(picker, wanted);
  if (picker.value !== selected) picker.value = selected;
}
