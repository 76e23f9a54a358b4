// The page round the table: choosing a game, starting it, and the controls of its bars.

import { ask, Refusal } from "./api.js";
import { buta } from "./buta/game.js";
import { showCoach } from "./coach.js";
import { byId, fill, h } from "./dom.js";
import { Driver } from "./driver.js";
import { forget, memory, remember } from "./memory.js";
import { pig } from "./pig/game.js";
import { resultCard, UNFINISHED } from "./result.js";
import { agentOptions } from "./seat.js";
import { openSetup } from "./setup.js";
import { capital } from "./words.js";

const GAMES = { buta, pig };
const USUAL_SPEED = 3;
const NOT_FOUND = 404;
const felt = byId("felt");

// The game on the table, what the server offers for it, and its driver.
let game, offer, driver, replaying;
let latestStart = 0;

const choiceFor = (name) => (memory.choices[name] ??= { rules: null, cpus: [], watch: false });
const speed = () => memory.speeds[game.name] ?? USUAL_SPEED;
const coach = () => (memory.coaching ? byId("coach-agent").value : null);

const focusTable = () => felt.focus({ preventScroll: true });

function failed(error) {
  if (!(error instanceof Refusal)) reportError(error);
  byId("problem-text").textContent = capital(error.message);
  byId("problem").hidden = false;
}

async function start(name, changes = {}) {
  const mine = ++latestStart;
  const choice = { ...choiceFor(name), ...changes };
  try {
    const { rules, agents } = await ask("offer", { game: name, rules: choice.rules });
    const ifListed = (cpu) => (agents.some((agent) => agent.name === cpu) ? cpu : null);
    const wish = {
      game: name,
      rules,
      watch: choice.watch,
      cpus: choice.cpus.slice(0, rules.players).map(ifListed),
    };
    const { key } = await (replaying ? ask("open_replay") : ask("open_game", wish));
    memory.choices[name] = { ...choice, rules };
    await sitDown(key, () => mine === latestStart);
    focusTable();
  } catch (error) {
    failed(error);
  }
}

async function sitDown(key, stillWanted = () => true) {
  const state = await ask(`rooms/${key}/look`);
  const offered = await ask("offer", { game: state.game, rules: state.rules });
  if (!stillWanted()) return;
  driver?.close();
  [game, offer] = [GAMES[state.game], offered];
  remember({ key });
  driver = new Driver(key, state, { coach, changed, failed });
  driver.paused = replaying;
  driver.table = new game.Table(hostFor(driver), state);
  byId("problem").hidden = true;
  fill(byId("flights"));
  fill(felt, driver.table.element).className = game.name;
  felt.ariaLabel = `${game.title} table. ${game.keys}`;
  driver.table.draw(state);
  showChoices(state);
  changed();
  if (memory.coaching) driver.send("look");
  driver.plan();
}

/** What a table may ask of the page. */
function hostFor(own) {
  return {
    agents: offer.agents,
    replaying,
    speed,
    save,
    again: () => start(game.name),
    wake: () => own.pause(false),
    swap(seat, cpu) {
      choiceFor(game.name).cpus[seat] = cpu;
      remember();
      own.send("swap", { seat, cpu });
    },
  };
}

function showChoices({ rules, view }) {
  const toggle = (label, on, onclick) => h("button", { "aria-pressed": `${on}`, onclick }, label);
  const presets = Object.entries(offer.presets).map(([name, options]) => {
    const on = Object.entries(options).every(([option, value]) => rules[option] === value);
    return toggle(game.presets[name], on, () =>
      start(game.name, { rules: { ...rules, ...options } }),
    );
  });
  const custom = () =>
    showDialog(() =>
      openSetup(game, choiceFor(game.name), offer, (changes) => start(game.name, changes)),
    );
  fill(
    byId("games"),
    Object.values(GAMES).map((one) =>
      toggle(one.title, one === game, () => one === game || start(one.name)),
    ),
  );
  fill(
    byId("presets"),
    presets,
    h("button", { "aria-haspopup": "dialog", onclick: custom }, "Custom…"),
  );
  const coaches = offer.agents.filter((agent) => agent.can_coach);
  const wanted = [memory.coaches[game.name], offer.cpus[1], offer.coach];
  fill(byId("coach-agent"), agentOptions(coaches)).value = wanted.find((name) =>
    coaches.some((agent) => agent.name === name),
  );
  byId("watch").ariaPressed = view.seat === null;
  byId("speed").value = speed();
  document.title = `${game.title} · Pigpen`;
}

/** Bring everything round the table up to date with the driver. */
function changed() {
  const { state, table, paused } = driver;
  felt.dataset.step = state.step;
  byId("pause").classList.toggle("paused", paused);
  byId("pause").ariaLabel = byId("pause").title = paused ? "Play" : "Pause";
  byId("step").hidden = state.view.seat !== null;
  byId("coach-toggle").ariaPressed = memory.coaching;
  byId("coach").hidden = !memory.coaching;
  if (memory.coaching) showCoach(game, state);
  if (replaying) {
    Object.assign(byId("position"), { max: state.last_step, value: state.step });
    byId("position-text").textContent = `${state.step} / ${state.last_step}`;
  }
  const result = felt.querySelector(".result");
  if (!state.finished) result?.remove();
  else if (!result)
    felt.append(resultCard(hostFor(driver), state, state.view.over ? table.outcome() : UNFINISHED));
}

/** The game waits while a dialog is open. */
function showDialog(open) {
  open();
  driver.plan();
}

async function save() {
  const { state, table } = driver;
  if (table.playing && !state.finished) return showDialog(() => byId("give-up").showModal());
  try {
    const { text } = await ask(`rooms/${driver.key}/replay`);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    h("a", { href, download: `${game.name}-replay.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    failed(error);
  }
}

function seek(stepFrom) {
  driver.send("seek", (state) => ({ step: Math.max(0, stepFrom(state.step)) }));
  driver.paused = true;
}

function stepOnce() {
  driver.pause(true);
  driver.step();
}

function onKey(event) {
  const { key, target } = event;
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    target.closest("dialog, select, input, #coach")
  )
    return;
  if (target.closest("button") && [" ", "Enter"].includes(key)) return;
  const watching = driver.state.view.seat === null;
  if (key.toLowerCase() === "p" || (watching && key === " ")) driver.pause(!driver.paused);
  else if (watching && key === "ArrowRight") stepOnce();
  else if (replaying && key === "ArrowLeft") seek((step) => step - 1);
  else if (
    !driver.state.finished &&
    driver.table.press(key.length === 1 ? key.toLowerCase() : key, event.repeat)
  ) {
    focusTable();
  } else return;
  event.preventDefault();
}

function wireControls() {
  const clicks = {
    new: () => start(game.name),
    watch: () => start(game.name, { watch: driver.state.view.seat !== null }),
    pause: () => driver.pause(!driver.paused),
    step: stepOnce,
    back: () => seek((step) => step - 1),
    save,
    "give-up-yes": () => driver.send("give_up").then(() => driver.state.finished && save()),
    "help-open": () => showDialog(() => byId(`help-${game.name}`).showModal()),
    "coach-toggle": () => {
      remember({ coaching: !memory.coaching });
      driver.send("look");
    },
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
  byId("coach-agent").onchange = ({ target }) => {
    remember({ coaches: { ...memory.coaches, [game.name]: target.value } });
    driver.send("look");
  };
  byId("speed").oninput = ({ target }) => {
    remember({ speeds: { ...memory.speeds, [game.name]: target.valueAsNumber } });
    driver.plan();
  };
  byId("speed").onpointerup = focusTable; // Else the slider would keep the keys from the game.
  byId("position").onpointerdown = () => driver.pause(true);
  byId("position").onchange = ({ target: { valueAsNumber } }) => seek(() => valueAsNumber);
  for (const button of document.querySelectorAll("[data-close]"))
    button.addEventListener("click", () => button.closest("dialog").close());
  for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => driver.plan();
  document.onvisibilitychange = () => driver.plan();
  document.onkeydown = onKey;
}

async function open() {
  byId("problem-close").onclick = () => (byId("problem").hidden = true);
  const opening = await ask("opening");
  replaying = document.body.classList.toggle("replaying", opening.replay);
  if (memory.key) {
    // If the game is gone the server may be a new one, with other agents and another table.
    await sitDown(memory.key).catch((error) =>
      error.status === NOT_FOUND ? forget() : Promise.reject(error),
    );
  }
  if (!driver) await start(opening.game);
  if (driver) wireControls();
}

open().catch(failed);
