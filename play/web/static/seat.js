// A seat at either table: a face, a name, and for a CPU the picker of its agent.

import { face } from "./art/faces.js";
import { h } from "./dom.js";
import { seatName } from "./words.js";

const UNTRAINED = "not trained for this table";

export function agentOptions(agents) {
  return agents.map(({ name, about, untrained }) =>
    h("option", { value: name, title: about }, untrained ? `${name} (${UNTRAINED})` : name),
  );
}

export class Seat {
  /** `onFace` and `beside` are the game's own additions. */
  constructor(host, state, seat, { onFace = [], beside = [] }) {
    const name = seatName(state, seat);
    Object.assign(this, { seat, agents: host.agents });
    this.portrait = h(".portrait", {}, face(seat), onFace);
    if (state.cpus?.[seat]) {
      const onchange = () => host.swap(seat, this.picker.value);
      this.picker = h(
        "select.picker",
        { "aria-label": `Agent of ${name}`, onchange },
        agentOptions(host.agents),
      );
      this.warning = h(
        "span.untrained",
        { title: `This model was ${UNTRAINED}` },
        "untrained here",
      );
    }
    const plate = h(".plate", {}, h("b.name", {}, name), this.picker, this.warning);
    this.element = h(
      ".seat",
      { role: "group", "aria-label": name, "data-seat": seat },
      this.portrait,
      plate,
      beside,
    );
  }

  showAgent(state) {
    const name = state.cpus?.[this.seat];
    // Setting the value again would disturb a list that is open.
    if (!name || name === this.shown) return;
    this.shown = this.picker.value = this.picker.title = name;
    this.warning.hidden = !this.agents.find((agent) => agent.name === name)?.untrained;
  }
}
