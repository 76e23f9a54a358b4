// The game in this tab: starting it, leaving it, and keeping the page in step with it.

import { ask, Refusal } from "./api.js";
import { buta } from "./buta/game.js";
import { showBars, showChoices } from "./bars.js";
import { showCoach } from "./coach.js";
import { confirmThen, focusGame, showDialog } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { Driver } from "./driver.js";
import { saveSettings, saveTab, settings } from "./memory.js";
import { showMoves } from "./moves.js";
import { showProblem } from "./notices.js";
import { pig } from "./pig/game.js";
import { outcomeOf, resultCard } from "./result.js";
import { countGame, scoreOf } from "./score.js";
import { cpusFor, openSetup } from "./setup.js";
import { capital } from "./words.js";

export const NOT_FOUND = 404;
const GAMES = { buta, pig };
const USUAL_SPEED = 3;
const LEAVING = {
  title: "Leave this game?",
  text: "It is not finished, and you cannot come back to it.",
  yes: "Leave it",
};
const SAVING = {
  title: "End this game and save it?",
  text: "A replay reveals every hidden card, so the game cannot go on once it is saved.",
  yes: "End and save",
};

/** The game on the table, what the server offers for it, and its driver. */
export const session = { game: null, offer: null, driver: null, replaying: false };
let latestStart = 0;

const choiceFor = (name) =>
  (settings.choices[name] ??= { rules: null, watch: false, level: null, cpus: [] });
const speed = () => settings.speeds[session.game.name] ?? USUAL_SPEED;
const coach = () => (settings.coaching ? byId("coach-agent").value : null);

export function failed(error) {
  if (!(error instanceof Refusal)) reportError(error);
  // There is nothing left to lose, so a new game need not ask first.
  if (error.status === NOT_FOUND && session.driver) session.driver.state.begun = false;
  showProblem(error.message);
}

/** Start a game, but ask first if that would throw one away. */
export function leaveFor(name, changes) {
  const { begun, finished } = session.driver.state;
  byId("menu").close();
  if (begun && !finished) confirmThen(LEAVING, () => start(name, changes));
  else start(name, changes);
}

export async function start(name, changes = {}) {
  const mine = ++latestStart;
  try {
    const { key } = await (session.replaying ? ask("open_replay") : openGame(name, changes));
    await sitDown(key, () => mine === latestStart);
  } catch (error) {
    failed(error);
  }
}

async function openGame(game, changes) {
  const choice = { ...choiceFor(game), ...changes };
  const offer = await ask("offer", { game, rules: choice.rules });
  const opened = await ask("open_game", {
    game,
    rules: offer.rules,
    watch: choice.watch,
    cpus: cpusFor(choice, offer),
    token: crypto.randomUUID(),
  });
  settings.choices[game] = choice;
  return opened;
}

export async function sitDown(key, stillWanted = () => true) {
  const state = await ask(`rooms/${key}/look`);
  const offer = await ask("offer", { game: state.game, rules: state.rules });
  if (!stillWanted()) return;
  const [game, driver] = [GAMES[state.game], new Driver(key, state, { coach, changed, failed })];
  session.driver?.close();
  Object.assign(session, { game, offer, driver });
  saveTab({ key });
  if (!session.replaying) {
    Object.assign(choiceFor(game.name), { rules: state.rules, watch: state.view.seat === null });
    saveSettings({ game: game.name });
  }
  driver.paused = session.replaying;
  driver.table = new game.Table(hostFor(driver), state);
  showProblem(null);
  fill(byId("flights"));
  fill(byId("felt"), driver.table.element).className = game.name;
  byId("felt").ariaLabel = `${game.title} table. ${game.keys}`;
  byId("speed").value = speed();
  driver.table.draw(state);
  showChoices(session, Object.values(GAMES), { leaveFor, setLevel, customise });
  changed();
  focusGame();
  if (settings.coaching) driver.send("look");
  driver.plan();
}

/** What a table, or its result card, may ask of the page. */
function hostFor(driver) {
  return {
    agents: session.offer.agents,
    replaying: session.replaying,
    speed,
    save,
    skip,
    review: session.game.review && review,
    again: () => start(session.game.name),
    wake: () => driver.pause(false),
    swap(seat, cpu) {
      choiceFor(session.game.name).cpus[seat] = cpu;
      saveSettings();
      driver.send("swap", { seat, cpu });
    },
  };
}

/** Seat the level's CPU everywhere. The game goes on, and a finished one gives way to a new one. */
function setLevel(level) {
  const { game, offer, driver } = session;
  Object.assign(choiceFor(game.name), { level, cpus: [] });
  saveSettings();
  if (driver.state.finished) return leaveFor(game.name);
  driver.state.cpus.forEach((cpu, seat) => {
    if (cpu !== null) driver.send("swap", { seat, cpu: offer.levels[level] });
  });
}

function customise() {
  const { game, offer } = session;
  openSetup(game, choiceFor(game.name), offer, (changes) => leaveFor(game.name, changes));
}

/** Bring everything round the table up to date with the driver. */
export function changed() {
  const { game, driver, replaying } = session;
  const { key, state, table } = driver;
  const result = byId("felt").querySelector(".result");
  if (!state.finished) result?.remove();
  else if (!result && !table.behind) {
    const outcome = outcomeOf(state, table);
    if (!replaying && (state.view.over || state.drawn)) countGame(key, state, outcome.winners);
    byId("felt").append(resultCard(hostFor(driver), state, outcome, scoreOf(state)));
    focusGame();
  }
  table.seats[0].showScore(scoreOf(state));
  byId("felt").dataset.step = state.step;
  showBars(session);
  if (settings.coaching) showCoach(session, changed);
  if (settings.listing) showMoves(game, state);
}

/** Have the server play out a game that only CPUs are left in. */
export async function skip() {
  const { driver } = session;
  for (let before = null; !driver.state.finished && driver.state.step !== before;) {
    before = driver.state.step;
    await driver.send("skip");
  }
}

export function seek(stepFrom) {
  session.driver.paused = true;
  session.driver.send("seek", (state) => ({ step: Math.max(0, stepFrom(state.step)) }));
}

export async function review() {
  const { game, driver, replaying } = session;
  const show = (step) => {
    byId("review").close();
    seek(() => step);
  };
  fill(byId("review-body"), h("p", {}, "Going through the game… This can take some seconds."));
  showDialog("review");
  const content = await ask(`rooms/${driver.key}/review`).then(
    (answer) => game.review(driver.state, answer, replaying && show),
    (error) => h("p", {}, capital(error.message)),
  );
  if (!driver.closed) fill(byId("review-body"), content);
}

export async function save() {
  const { game, driver } = session;
  if (driver.table.playing && !driver.state.finished)
    return confirmThen(SAVING, () =>
      driver.send("give_up").then(() => driver.state.finished && save()),
    );
  try {
    const { text } = await ask(`rooms/${driver.key}/replay`);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    h("a", { href, download: `${game.name}-replay.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    failed(error);
  }
}
