// All that a game has to do with the CPU: load it, seat it, tell it each turn, and ask for moves.

import { loadCpu } from "pigpen-cpu";
import { Game } from "./game.js";
import { askPerson, askToPlayAgain, draw, PERSON, say } from "./view.js";

const pause = () => new Promise((resolve) => setTimeout(resolve, 800));

async function playOneGame(cpu) {
  const { name, rules } = cpu.description;
  const game = new Game(rules);
  const seats = game.hands.map((_, seat) => (seat === PERSON ? null : cpu.sit({ seat, rules })));
  const turns = [];
  draw(game, turns, name);
  while (!game.over) {
    const mover = seats[game.mover];
    const [move] = await Promise.all(mover ? [mover.move(), pause()] : [askPerson()]);
    const { type, seat, card, took } = game.play(move);
    for (const listener of seats) listener?.tell({ type, seat, card });
    turns.push({ type, seat, card, took });
    draw(game, turns, name);
  }
}

try {
  const cpu = await loadCpu("buta");
  for (;;) {
    await playOneGame(cpu);
    await askToPlayAgain();
  }
} catch (error) {
  say(`The game has stopped: ${error.message}`);
  throw error;
}
