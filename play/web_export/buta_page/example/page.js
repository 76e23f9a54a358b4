// All that a game has to do with the CPU: load it, seat it, tell it each turn, and ask for moves.

import { loadCpu } from "pigpen-cpu";
import { showDial, strength } from "./dial.js";
import { Game } from "./game.js";
import { savedGame, saveGame } from "./storage.js";
import { askPerson, askToPlayAgain, draw, PERSON, say } from "./view.js";

const CPU_PAUSE = 800;
// The second tap of a double tap comes sooner than this.
const PAUSE_BETWEEN_OWN_TURNS = 600;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A game and the CPU's seats in it. `saved` holds the turns of one that is to go on. */
function begin(cpu, saved) {
  const { rules } = cpu.description;
  const game = new Game(rules, saved?.opener);
  const options = { rules, strength: strength() };
  const seats = game.hands.map((_, seat) =>
    seat === PERSON ? null : cpu.sit({ seat, ...options }),
  );
  const play = (move) => {
    const turn = game.play(move);
    for (const seat of seats) seat?.tell(turn);
  };
  // A seat is restored by telling it the turns so far.
  for (const turn of saved?.turns ?? []) play(turn);
  return { game, seats, play, strength: options.strength };
}

/** The game that a reload has interrupted, or else a new one. */
function resume(cpu) {
  try {
    return begin(cpu, savedGame(cpu.description.rules));
  } catch {
    return begin(cpu); // The saved game is damaged.
  }
}

async function playToTheEnd(cpu, sitting) {
  const cpuName = cpu.description.name;
  saveGame(sitting.game);
  while (!sitting.game.over) {
    // A seat keeps its strength, so new seats take over once the dial has been moved.
    if (sitting.strength !== strength()) sitting = begin(cpu, sitting.game);
    const { game, seats, play } = sitting;
    const seat = seats[game.mover];
    if (!seat && game.turns.at(-1)?.seat === PERSON) {
      draw(game, cpuName, { paused: true });
      await pause(PAUSE_BETWEEN_OWN_TURNS);
    }
    draw(game, cpuName);
    const [move] = await Promise.all(seat ? [seat.move(), pause(CPU_PAUSE)] : [askPerson()]);
    play(move);
    saveGame(game);
  }
  draw(sitting.game, cpuName);
}

try {
  const cpu = await loadCpu("buta");
  showDial();
  let sitting = resume(cpu);
  for (;;) {
    await playToTheEnd(cpu, sitting);
    await askToPlayAgain();
    sitting = begin(cpu);
  }
} catch (error) {
  say(`The game has stopped: ${error.message}`);
  throw error;
}
