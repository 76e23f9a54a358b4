// A TypeScript user's program, which `make typecheck` checks and nothing runs.

import { loadCpu } from "pigpen-cpu";

const buta = (await loadCpu("buta")).sit({
  seat: 1,
  rules: { players: 2 },
  seed: 7,
  strength: 0.5,
});
buta.tell({ type: "flip", seat: 0, card: 12 });
const move = await buta.move();
if (move.type === "play") buta.tell({ ...move, seat: 1 });
// @ts-expect-error A flip has no card until the game has turned it over.
if (move.type === "flip") move.card;
// @ts-expect-error This event is Pig's.
buta.tell({ type: "tick" });

const pig = await loadCpu("pig");
pig.sit({ seat: 0, rules: { pace: "free" } }).tell({ type: "deal", hand: [0, 1, 2, 3] });
// @ts-expect-error Pig has no jokers.
pig.sit({ seat: 0, rules: { jokers: 2 } });
