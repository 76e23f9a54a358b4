// Drawing the game, and taking the person's moves.

import { cardBack, cardFace, cardName } from "./art/cards.js";
import { face } from "./art/faces.js";
import { byId, fill, h } from "./dom.js";

export const PERSON = 0;

const cards = (count) => `${count} card${count === 1 ? "" : "s"}`;
export const say = (text) => fill(byId("status"), text);

// This is set anew for each of the person's turns. Only its first call counts.
let choose = () => {};
byId("tail").addEventListener("click", () => choose({ type: "flip" }));

export function askPerson() {
  if (document.activeElement === document.body) byId("tail").focus({ preventScroll: true });
  return new Promise((resolve) => {
    choose = resolve;
  });
}

export async function askToPlayAgain() {
  const button = byId("again");
  button.hidden = false;
  await new Promise((resolve) => button.addEventListener("click", resolve, { once: true }));
  button.hidden = true;
}

/** While the game is `paused`, the person cannot move even if it is their turn. */
export function draw(game, cpuName, { paused = false } = {}) {
  const { match, hand, jokers, players, after_take } = game.rules;
  const names = game.hands.map((_, seat) => {
    if (seat === PERSON) return "You";
    return players > 2 ? `${cpuName} ${seat}` : cpuName;
  });
  const last = game.turns.at(-1);
  const waiting = paused || game.over || game.mover !== PERSON;
  fill(
    byId("goal"),
    "Hold the fewest cards when the ring runs out. ",
    `A card that matches the top one in ${match.replaceAll("_", " ")} takes the pile.`,
    hand && " In your hand such a card is tinted.",
    after_take === "again" && " The taker goes again.",
    jokers > 0 && " A joker gives your cards back.",
  );
  fill(
    byId("seats"),
    names.map((name, seat) =>
      h(
        "li",
        { "aria-current": !game.over && seat === game.mover && "true" },
        face(seat),
        h("span.name", {}, name),
        h("b", {}, cards(game.hands[seat].length)),
      ),
    ),
  );
  drawMiddle(game, last, waiting);
  const playable = hand ? [...game.hands[PERSON]].sort((a, b) => a - b) : [];
  fill(
    byId("hand"),
    playable.map((card) => handCard(card, game.matches(card), waiting)),
  );
  const advice = playable.length ? "flip from the ring, or play a card" : "flip from the ring";
  const prompt = waiting ? "" : `Your turn: ${advice}.`;
  say(`${last ? story(last, names) : ""}\n${game.over ? result(game, names) : prompt}`);
}

function drawMiddle(game, last, waiting) {
  byId("middle").hidden = false;
  const backs = game.tail.map((_, place) => {
    const back = cardBack();
    back.style.setProperty("--angle", `${place / game.deckSize}turn`);
    return back;
  });
  const tail = fill(byId("tail"), backs);
  tail.setAttribute("aria-label", `Flip one of the ring's ${cards(backs.length)}`);
  tail.setAttribute("aria-disabled", waiting);
  // The card that took the pile stays in sight, faded, until the next is played.
  byId("pile").classList.toggle("taken", last?.took > 0);
  fill(byId("pile"), last && cardFace(last.card), `Pile: ${cards(game.pile.length)}`);
}

function handCard(card, takes, disabled) {
  const label = `Play the ${cardName(card)}${takes ? ", which takes the pile" : ""}`;
  const onclick = () => choose({ type: "play", card });
  const attributes = { type: "button", "aria-label": label, disabled, onclick };
  return h(takes ? "button.takes" : "button", attributes, cardFace(card));
}

function story({ type, seat, card, took }, names) {
  const move = `${names[seat]} ${type === "flip" ? "flipped" : "played"} the ${cardName(card)}`;
  return took ? `${move} and took ${cards(took)}.` : `${move}.`;
}

function result(game, names) {
  const fewest = Math.min(...game.hands.map((hand) => hand.length));
  const winners = names.filter((_, seat) => game.hands[seat].length === fewest);
  return `${new Intl.ListFormat("en").format(winners)} won with ${cards(fewest)}.`;
}
