// A seat in either game: a face, a name, and the agent that plays there, which is also its picker.

import { face } from "./art/faces.js";
import { focusGame } from "./dialogs.js";
import { fill, h, vary } from "./dom.js";
import { offeredAgent } from "./levels.js";
import { agentsWith, listAgents, UNTRAINED } from "./pickers.js";
import { report, seatName } from "./words.js";

// A path of more characters than this is shortened.
const LONG_PATH = 24;
// The keys with which a closed list selects another option, apart from letters and digits.
const BROWSING_KEY = /^(Arrow.+|Page.+|Home|End)$/;

/** A name in full, but of a long path only the last folder and the file. */
function shortName(name) {
  const parts = name.split(/[\\/]/).filter(Boolean);
  return name.length > LONG_PATH && parts.length > 2 ? `…/${parts.slice(-2).join("/")}` : name;
}

/** Cut a name after its spaces and separators, which are where it may go on to another line. */
const piecesOf = (name) => name.match(/[^\s/\\_.:,=-]*[\s/\\_.:,=-]+|.+/g);

/** In a closed list, a key that is only meant to look round would swap the CPU at once. */
function refuseBrowsingKeys(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const isCharacter = event.key.length === 1 && event.key !== " ";
  if (!isCharacter && !BROWSING_KEY.test(event.key)) return;
  event.preventDefault();
  if (!isCharacter) report("To change this CPU, open its list with Space.");
}

export class Seat {
  #host;
  #number;
  #label = h("span.agent-name");
  #agentName = null;
  // Only a CPU of a live game has a picker and a warning, and only the player has a score.
  #picker = null;
  #warning = null;
  #score = null;

  /** `onFace` and `beside` are the game's own additions. */
  constructor(host, state, number, { onFace = [], beside = [] }) {
    this.#host = host;
    this.#number = number;
    const name = seatName(state, number);
    if (state.cpus[number] && !host.replaying) {
      this.#picker = h("select.picker", {
        "aria-label": `Agent of ${name}`,
        onchange: () => this.#pick(),
        onkeydown: refuseBrowsingKeys,
      });
      const title = `This model was ${UNTRAINED}`;
      this.#warning = h("span.untrained", { title }, "untrained here");
    }
    if (number === state.view.seat) this.#score = h("span.score", { hidden: true });
    const agent = state.cpus[number] ? h(".agent", {}, this.#label, this.#picker) : null;
    this.portrait = h(".portrait", {}, face(number), onFace);
    this.element = h(
      ".seat",
      { role: "group", "aria-label": name, "data-seat": number },
      this.portrait,
      h(".plate", {}, h("b.name", {}, name), agent, this.#score, this.#warning),
      beside,
    );
  }

  showAgent(state) {
    const name = state.cpus[this.#number];
    if (!name) return;
    const { offer } = this.#host;
    const offered = offeredAgent(name, offer);
    if (name !== this.#agentName) this.#showName(name, offered?.label ?? name);
    if (!this.#picker) return;
    listAgents(this.#picker, agentsWith([name], offer), name);
    this.#warning.hidden = !offered?.untrained;
  }

  showScore({ games, wins, mixed }) {
    if (!this.#score) return;
    this.#score.textContent = mixed ? "not scored" : `won ${wins[this.#number]} of ${games}`;
    this.#score.hidden = games === 0 && !mixed;
  }

  #showName(name, label) {
    this.#agentName = name;
    this.#label.parentNode.title = name;
    const shown = shortName(label);
    const pieces = piecesOf(shown).map((piece) => h("bdi", {}, piece));
    vary(fill(this.#label, pieces), { length: shown.length });
  }

  /** The seat goes on showing the old agent until the server has seated the new one. */
  #pick() {
    this.#host.swap(this.#number, this.#picker.value);
    this.#picker.value = this.#agentName;
    focusGame();
  }
}
