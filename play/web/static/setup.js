// The Custom panel: a control for every option, and a picker for every CPU.

import { ask } from "./api.js";
import { byId, fill, h, range } from "./dom.js";
import { agentOptions } from "./seat.js";
import { capital } from "./words.js";

/** A control is `{name, label, element(value), read(text)}`. These make the three kinds. */
export function oneOf(name, label, choices) {
  const option = ([value, text], current) =>
    h("option", { value: JSON.stringify(value), selected: value === current }, text);
  return {
    name,
    label,
    read: JSON.parse,
    element: (value) =>
      h(
        "select",
        {},
        choices.map((choice) => option(choice, value)),
      ),
  };
}

export function numberFrom(name, label, least, most) {
  return oneOf(
    name,
    label,
    range(most - least + 1).map((index) => [least + index, `${least + index}`]),
  );
}

/** Whatever `read` cannot make sense of goes to the server as it is, which says what is wrong. */
export function typed(name, label, read = (text) => text.trim(), attributes = {}) {
  return {
    name,
    label,
    read,
    element: (value) => h("input", { value: [value].flat().join(", "), ...attributes }),
  };
}

/** Let the player change `choice`, and call `start` with the new one. */
export function openSetup(game, choice, firstOffer, start) {
  const [dialog, form, problem] = ["setup", "setup-form", "setup-problem"].map(byId);
  const cpus = [...choice.cpus];
  const rules = () =>
    Object.fromEntries(
      game.controls.map(({ name, read }) => [name, read(form.elements[name].value)]),
    );
  let latest;

  function showPickers(offer) {
    const defaults = choice.watch ? offer.watched_cpus : offer.cpus;
    const seats = range(defaults.length).filter((seat) => defaults[seat] !== null);
    const pickers = seats.map((seat) => {
      const picker = h(
        "select",
        { onchange: () => (cpus[seat] = picker.value) },
        agentOptions(offer.agents),
      );
      picker.value = offer.agents.some(({ name }) => name === cpus[seat])
        ? cpus[seat]
        : defaults[seat];
      return picker;
    });
    function fillAll({ target }) {
      if (target.value)
        seats.forEach((seat, index) => (cpus[seat] = pickers[index].value = target.value));
    }
    const all = h(
      "select",
      { onchange: fillAll },
      h("option", { value: "" }, "Choose…"),
      agentOptions(offer.agents),
    );
    fill(
      byId("setup-cpus"),
      field("Every CPU", all),
      seats.map((seat, index) => field(`CPU${seat}`, pickers[index])),
    );
  }

  /** The offer for the form as it stands. Nothing if it is refused, or the form has changed since. */
  async function check() {
    const asked = (latest = ask("offer", { game: game.name, rules: rules() }));
    const answer = await asked.catch((error) => error);
    if (asked !== latest) return null;
    const refused = answer instanceof Error;
    problem.textContent = refused ? capital(answer.message) : "";
    return refused ? null : answer;
  }

  const fields = game.controls.map(({ name, label, element }) =>
    field(label, Object.assign(element(firstOffer.rules[name]), { name })),
  );
  fill(byId("setup-rules"), fields).oninput = async () => {
    const offer = await check();
    if (offer) showPickers(offer);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const offer = await check();
    if (!offer) return;
    dialog.close();
    start({ rules: offer.rules, cpus });
  };
  problem.textContent = "";
  showPickers(firstOffer);
  dialog.showModal();
}

function field(label, control) {
  control.ariaLabel = label; // Else the name would include a list's options.
  return h("label.field", {}, h("span", {}, label), control);
}
