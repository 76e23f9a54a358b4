// The Custom panel: a control for every option, and a picker for every CPU.
//
// A control is `{name, label, element(value), read(text), problem(rules)}`. `problem` says in a
// player's words what is wrong with its option, if anything. The server still has the last word.

import { ask } from "./api.js";
import { cpusFor } from "./choices.js";
import { showDialog } from "./dialogs.js";
import { byId, fill, h, range } from "./dom.js";
import { offeredAgent } from "./levels.js";
import { agentOptions, agentsWith } from "./pickers.js";
import { capital } from "./words.js";

const LARGEST_LIMIT = 1_000_000_000;

/** The wide digits and signs of a Japanese keyboard as the usual ones. */
export const narrow = (text) => text.normalize("NFKC");

/** A list of `choices`, each of which is `[value, text]`. */
export function oneOf(name, label, choices, problem) {
  const element = (current) =>
    h(
      "select",
      {},
      choices.map(([value, text]) =>
        h("option", { value: JSON.stringify(value), selected: value === current }, text),
      ),
    );
  return { name, label, element, read: JSON.parse, problem };
}

export function numberFrom(name, label, least, most, problem) {
  const choices = range(most - least + 1).map((index) => [least + index, `${least + index}`]);
  return oneOf(name, label, choices, problem);
}

/** A text field. `show` turns the option into text, and `read` turns text into the option. */
export function typed(name, label, { show = String, read, problem, ...attributes }) {
  const element = (value) => h("input", { value: show(value), autocomplete: "off", ...attributes });
  return { name, label, element, read: (text) => read(text.trim()), problem };
}

/** A whole number of at least `least(rules)`, with or without commas between its thousands. */
export function limit(name, label, least) {
  return typed(name, label, {
    inputmode: "numeric",
    read: (text) => Number(narrow(text).replace(/[, ](?=\d{3}\b)/g, "")),
    problem(rules) {
      const value = rules[name];
      if (Number.isInteger(value) && value >= least(rules) && value <= LARGEST_LIMIT) return null;
      return `Type a whole number from ${least(rules)} to a billion.`;
    },
  });
}

/** One opening of the panel. */
export class SetupPanel {
  #form = byId("setup-form");
  #refusal = byId("setup-problem");
  #game;
  #choice;
  #deal;
  // The offer whose seats and agents the pickers show, as JSON.
  #shownOffer = null;
  // Answers can overtake each other, and only that to the latest request counts.
  #latestRequest = null;

  /** The player changes a copy of `choice`, and `deal` gets its `rules`, `everyCpu` and `cpus`. */
  constructor(game, choice, deal) {
    this.#game = game;
    this.#choice = { ...choice, cpus: [...choice.cpus] };
    this.#deal = deal;
  }

  open(offer) {
    const fields = this.#game.controls.map(({ name, label, element }) => {
      const control = element(this.#choice.rules[name]);
      control.name = name;
      return field(label, control);
    });
    fill(byId("setup-rules"), fields);
    byId("setup-rules").oninput = () => this.#refresh();
    this.#form.onsubmit = (event) => this.#submit(event);
    this.#showPickers(offer);
    this.#refresh(); // A draft may have other seats, and the agent folder other agents.
    showDialog("setup");
  }

  async #refresh() {
    const offer = await this.#check();
    if (offer) this.#showPickers(offer);
  }

  async #submit(event) {
    event.preventDefault();
    const offer = await this.#check();
    if (!offer) {
      this.#firstInvalid()?.focus();
    } else if (byId("setup").open) {
      byId("setup").close();
      const { everyCpu, cpus } = this.#choice;
      this.#deal({ rules: offer.rules, everyCpu, cpus });
    }
  }

  #showPickers(offer) {
    const wanted = JSON.stringify([offer.cpus, offer.agents]);
    if (wanted === this.#shownOffer) return;
    this.#shownOffer = wanted;
    const choice = this.#choice;
    // A seat goes back to the level's CPU, or to its default, when "Every CPU" is cleared.
    const unpicked = { ...choice, everyCpu: null, cpus: [] };
    const seated = [choice.everyCpu, ...cpusFor(choice, offer), ...cpusFor(unpicked, offer)];
    const onOffer = seated.filter((name) => offeredAgent(name, offer));
    const options = () => agentOptions(agentsWith(onOffer, offer));
    const forAll = h("select", {}, h("option", { value: "" }, "Choose…"), options());
    const seats = cpusFor(choice, offer).flatMap((name, seat) =>
      name === null ? [] : [{ seat, picker: h("select", {}, options()) }],
    );
    function showChoice() {
      const names = cpusFor(choice, offer);
      for (const { seat, picker } of seats) picker.value = names[seat];
      const allAgree = seats.every(({ seat }) => names[seat] === choice.everyCpu);
      forAll.value = allAgree ? choice.everyCpu : "";
    }
    forAll.onchange = () => {
      choice.everyCpu = forAll.value || null;
      choice.cpus = [];
      showChoice();
    };
    for (const { seat, picker } of seats) {
      picker.onchange = () => {
        choice.cpus[seat] = picker.value;
        showChoice();
      };
    }
    showChoice();
    const seatFields = seats.map(({ seat, picker }) => field(`CPU${seat}`, picker));
    fill(byId("setup-cpus"), field("Every CPU", forAll), seatFields);
  }

  /** The offer for the form as it stands, or `null` if it is wrong or has changed meanwhile. */
  async #check() {
    const { controls, name: game } = this.#game;
    const inputs = this.#form.elements;
    const rules = Object.fromEntries(
      controls.map(({ name, read }) => [name, read(inputs[name].value)]),
    );
    for (const { name, problem } of controls) {
      const text = problem?.(rules) || "";
      inputs[name].ariaInvalid = text !== "";
      inputs[name].nextSibling.textContent = text;
    }
    this.#refusal.textContent = "";
    const request = this.#firstInvalid() ? null : ask("offer", { game, rules });
    this.#latestRequest = request;
    try {
      const offer = await request;
      return request === this.#latestRequest ? offer : null;
    } catch (error) {
      this.#refusal.textContent = capital(error.message);
      return null;
    }
  }

  #firstInvalid() {
    return this.#form.querySelector("[aria-invalid=true]");
  }
}

function field(label, control) {
  control.ariaLabel = label; // Without this, a list's options would be read out as its name.
  return h("label.field", {}, h("span", {}, label), control, h("small", { role: "alert" }));
}
