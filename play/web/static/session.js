// The game in this tab: starting it, leaving it, and keeping the page in step with it.

import { ask, NOT_FOUND, Refusal, SERVER_ERROR } from "./api.js";
import { showBars, showChoices } from "./bars.js";
import { askOpening, choiceFor, choose, openGame } from "./choices.js";
import { openCoach, showCoach, showCoaches } from "./coach.js";
import { confirmThen, focusGame, showDialog } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { Driver } from "./driver.js";
import { GAMES } from "./games.js";
import { cpuAt, hasOptions, ownAgent } from "./levels.js";
import { keep, saveTab, settings, tab } from "./memory.js";
import { sleep } from "./motion.js";
import { showMoves } from "./moves.js";
import { serverAnswered, showProblem } from "./notices.js";
import { outcomeOf, resultCard } from "./result.js";
import { keepScore, scoreOf, seriesOf } from "./score.js";
import { SetupPanel } from "./setup.js";
import { suggestLevel } from "./streak.js";
import { capital } from "./words.js";

// How long to wait before asking whether a server that has failed is back.
const RECOVERY_MS = 5000;
// How long the browser is given to store a download.
const DOWNLOAD_MS = 60_000;
const DEFAULT_SPEED = 3;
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

/** The game that shows, what the server offers for it, and its driver. */
export const session = { game: null, offer: null, driver: null, replaying: false };
// Starts can overtake each other, and only the latest is shown.
let latestStart = 0;
let refreshingAgents = false;

const speed = () => settings.speeds[session.game.name] ?? DEFAULT_SPEED;

/** Say what went wrong. `inPlay` is for a message to the game, whose next answer settles it. */
export async function failed(error, { inPlay = false } = {}) {
  if (!(error instanceof Refusal)) reportError(error);
  // There is nothing left to lose, so a new game need not ask first.
  if (error.status === NOT_FOUND && session.driver) session.driver.state.begun = false;
  const serverIsDown = error.status >= SERVER_ERROR;
  showProblem(error.message, { untilAnswered: inPlay || serverIsDown });
  if (serverIsDown && session.driver) await waitForServer();
}

async function waitForServer() {
  let answer = null;
  while (!answer) {
    await sleep(RECOVERY_MS);
    answer = await ask("opening").catch(() => null);
  }
  serverAnswered();
}

/** Start a game, but ask first if that would throw one away. */
export function leaveFor(changes) {
  const { begun, finished } = session.driver.state;
  byId("menu").close();
  if (begun && !finished) confirmThen(LEAVING, () => start(changes));
  else start(changes);
}

/** Start a game like the last, but for `changes` to its `game` or to the rest of its choice. */
export async function start(changes = {}) {
  latestStart += 1;
  const thisStart = latestStart;
  try {
    const opening = await askOpening();
    const { key } = await (opening.replay ? ask("open_replay") : openGame(opening, changes));
    await sitDown(key, opening, () => thisStart === latestStart);
  } catch (error) {
    failed(error);
  }
}

/** Show the server's game `key` in place of the one that shows. */
export async function sitDown(key, { replay: replaying, server }, stillWanted = () => true) {
  const state = await ask(`rooms/${key}/look`);
  const offer = await ask("offer", { game: state.game, rules: state.rules });
  if (!stillWanted()) return;
  const game = GAMES[state.game];
  const listener = { arrived, changed, failed: (error) => failed(error, { inPlay: true }) };
  const driver = new Driver(key, state, listener);
  session.driver?.close();
  Object.assign(session, { game, offer, driver, replaying });
  saveTab({ key, server, kept: key === tab.key ? tab.kept : {} });
  if (!replaying) choose(game.name, { rules: state.rules, watch: state.view.seat === null });
  arrived(state);
  driver.paused = tab.kept.paused ?? replaying;
  driver.table = new game.Table(hostFor(driver), state);
  showNewGame();
  driver.plan();
}

function showNewGame() {
  const { game, driver, replaying } = session;
  document.body.classList.toggle("replaying", replaying);
  showProblem(null);
  fill(byId("flights"));
  const felt = fill(byId("felt"), driver.table.element);
  felt.className = game.name;
  felt.ariaLabel = `${game.title}. ${game.keys}`;
  byId("speed").value = speed();
  driver.table.draw(driver.state);
  showChoices(session, Object.values(GAMES), { leaveFor, setLevel, customise });
  showCoaches(session);
  changed();
  focusGame();
}

/** What a game's `Table`, or its result card, may ask of the page. */
function hostFor(driver) {
  return {
    get offer() {
      return session.offer;
    },
    replaying: session.replaying,
    speed,
    save,
    skip,
    setLevel,
    review: session.game.review ? review : null,
    again: () => start(),
    wake: () => driver.pause(false),
    swap(seat, cpu) {
      const cpus = [...choiceFor(session.game.name).cpus];
      cpus[seat] = cpu;
      choose(session.game.name, { cpus });
      driver.send("swap", { seat, cpu });
    },
  };
}

/** Bring the pickers up to date with the agent folder, which can change during a game. */
export async function refreshAgents() {
  if (refreshingAgents) return;
  const { driver } = session;
  const { game, rules } = driver.state;
  refreshingAgents = true;
  // If the server refuses, the pickers keep the list that they have.
  const offer = await ask("offer", { game, rules }).catch(() => null);
  refreshingAgents = false;
  if (!offer || driver.closed) return;
  session.offer = offer;
  for (const seat of driver.table.seats) seat.showAgent(driver.state);
  showCoaches(session);
}

/** Put every CPU at `level`. The game goes on, unless it is over or needs other options. */
function setLevel(level) {
  const { game, offer, driver } = session;
  const { state } = driver;
  const changes = { level: level.name, ...ownAgentsAt(level, state, offer) };
  if (state.finished || !hasOptions(state.rules, level.rules)) {
    leaveFor({ game: game.name, rules: { ...state.rules, ...level.rules }, ...changes });
    return;
  }
  choose(game.name, changes);
  for (const [seat, name] of state.cpus.entries())
    if (name !== null) driver.send("swap", { seat, cpu: cpuAt(level, name, offer) });
}

/** The choice of CPUs that keeps the user's own agents in their seats, and no other pick. */
function ownAgentsAt(level, state, offer) {
  const cpus = state.cpus.map((name) => ownAgent(name, offer)?.levels[level.name] ?? null);
  const [first, ...others] = cpus.filter((_, seat) => state.cpus[seat] !== null);
  const allAlike = others.every((name) => name === first);
  return allAlike ? { everyCpu: first, cpus: [] } : { everyCpu: null, cpus };
}

/** What was set in the panel is a draft until it is dealt, so "Keep playing" does not lose it. */
function customise() {
  const { game, offer } = session;
  const choice = { ...choiceFor(game.name), rules: offer.rules, ...tab.kept.draft };
  function deal(draft) {
    keep({ draft });
    leaveFor({ game: game.name, ...draft });
  }
  new SetupPanel(game, choice, deal).open(offer);
}

/** The server has sent a state, which the felt has yet to show. */
function arrived(state) {
  serverAnswered();
  if (!session.replaying) keepScore(session.game, state);
}

/** Bring everything round the felt up to date with the driver. */
export function changed() {
  const { game, driver } = session;
  const { state, table, paused } = driver;
  keep({ paused });
  const result = byId("felt").querySelector(".result");
  if (!state.finished) {
    result?.remove();
  } else if (!result && !table.behind) {
    showResult();
  }
  table.seats[0].showScore(scoreOf(state));
  byId("felt").dataset.step = state.step;
  showBars(session);
  if (settings.coaching) showCoach(session, changed);
  if (settings.listing) showMoves(game, state);
}

function showResult() {
  const { game, offer, driver, replaying } = session;
  const { state } = driver;
  const outcome = outcomeOf(game, state);
  const suggestion = replaying ? null : suggestLevel(seriesOf(state), state, offer);
  byId("felt").append(resultCard(hostFor(driver), state, outcome, scoreOf(state), suggestion));
  focusGame();
}

/** Have the server play out a game that only CPUs are left in. Each request plays a part of it. */
export async function skip() {
  const { driver } = session;
  while (!driver.state.finished) {
    const before = driver.state.step;
    await driver.send("skip");
    if (driver.state.step === before) return; // The request has failed.
  }
}

/** Go to another step of a replay. `nextStep(step)` gives it, once earlier requests are done. */
export function seek(nextStep) {
  session.driver.paused = true;
  session.driver.send("seek", (state) => ({ step: Math.max(0, nextStep(state.step)) }));
}

export async function review() {
  const { game, driver, replaying } = session;
  function goTo(step) {
    byId("review").close();
    seek(() => step);
  }
  fill(byId("review-body"), h("p", {}, "Going through the game…"));
  showDialog("review");
  const content = await ask(`rooms/${driver.key}/review`, { coach: openCoach() }).then(
    (answer) => game.review(driver.state, answer, replaying ? goTo : null),
    (error) => h("p", {}, capital(error.message)),
  );
  if (!driver.closed) fill(byId("review-body"), content);
}

export function save() {
  const { driver } = session;
  async function endAndSave() {
    await driver.send("give_up");
    if (driver.state.finished) downloadReplay();
  }
  if (driver.table.playing && !driver.state.finished) confirmThen(SAVING, endAndSave);
  else downloadReplay();
}

async function downloadReplay() {
  const { game, driver } = session;
  try {
    const { text } = await ask(`rooms/${driver.key}/replay`);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    h("a", { href, download: `${game.name}-replay.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  } catch (error) {
    failed(error);
  }
}
