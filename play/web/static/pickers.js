// The drop-down lists of agents: at each seat, in the Coach and in the Custom panel.

import { fill, h } from "./dom.js";

export const UNTRAINED = "not trained for this table";

// The agents that each picker lists, as JSON.
const contents = new WeakMap();

export function agentOptions(agents) {
  return agents.map(({ name, about, untrained }) =>
    h("option", { value: name, title: about }, untrained ? `${name} (${UNTRAINED})` : name),
  );
}

/** A picker that is up to date is left alone, because a change would disturb its open list. */
export function listAgents(picker, agents, selected) {
  const wanted = JSON.stringify(agents);
  if (contents.get(picker) !== wanted) fill(picker, agentOptions(agents));
  contents.set(picker, wanted);
  if (picker.value !== selected) picker.value = selected;
}
