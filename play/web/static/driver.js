// Keeps one game going. The server has no clock: the game moves when this asks for a step.
//
// A game's `Table` class draws it on the felt. It has an `element`, its `seats`, and these members:
//   draw(state)   show a state at once
//   tell(state)   show how the last step led to this one; may be async
//   next()        `{delay}` from the last step to the next, or `null` while it waits for the
//                 player; with `{instead}` that function is called in place of the step
//   move()        the player's part of that step
//   press(key)    handle a key, and say whether it was one of its own
//   playing       whether the player is still in the game
//   behind        whether the state holds cards or events that the felt has yet to show
//   hint          a line for a player who has not moved yet, or nothing

import { ask, MOVED_ON } from "./api.js";
import { openDialog } from "./dialogs.js";
import { watchButtons } from "./presses.js";

export class Driver {
  table = null;
  paused = false;
  closed = false;
  #queue = Promise.resolve();
  // How many tasks are in the queue.
  #waiting = 0;
  #timer;
  // When the wait for the next step began, or `null` while the game stands still.
  #waitBegan = null;

  /** `listener` has `arrived(state)`, `changed()` and `failed(error)`. */
  constructor(key, state, listener) {
    this.key = key;
    this.state = state;
    this.listener = listener;
  }

  /** Whether a message is still on its way. */
  get busy() {
    return this.#waiting > 0;
  }

  /** Set the timer for the next step. Call it whenever anything that it depends on changes. */
  plan() {
    clearTimeout(this.#timer);
    const away = document.hidden || openDialog();
    const stopped = this.closed || this.paused || this.state.finished || away;
    const next = stopped ? null : this.table.next();
    if (!next) this.#waitBegan = null;
    if (!next || this.busy) return;
    this.#waitBegan ??= performance.now();
    const waited = performance.now() - this.#waitBegan;
    this.#timer = setTimeout(() => this.step(), next.delay - waited);
  }

  pause(paused) {
    this.paused = paused;
    this.listener.changed();
    this.plan();
  }

  step() {
    return this.#enqueue(async () => {
      const next = this.state.finished ? null : this.table.next();
      this.#waitBegan = null;
      if (!next) return;
      if (next.instead) return next.instead();
      const state = await this.#askStep();
      if (this.closed) return;
      if (state.step === this.state.step + 1) await this.table.tell(state);
      else this.table.draw(state);
      return state;
    });
  }

  /** Send any other message. If it is a function, it gets the state when its turn comes. */
  send(route, message = {}) {
    return this.#enqueue(async () => {
      const state = await this.#ask(
        route,
        typeof message === "function" ? message(this.state) : message,
      );
      if (!this.closed) this.table.draw(state);
      return state;
    });
  }

  close() {
    this.closed = true;
    this.plan();
    // If this fails, the server drops the game once it has been idle for long enough.
    this.#queue.then(() => ask(`rooms/${this.key}/close`)).catch(() => {});
  }

  async #askStep() {
    try {
      return await this.#ask("step", { step: this.state.step, ...this.table.move() });
    } catch (error) {
      if (error.status !== MOVED_ON) throw error;
      // The step was played already, because an earlier try got through and its answer was lost.
      return this.#ask("look");
    }
  }

  async #ask(route, message) {
    const state = await ask(`rooms/${this.key}/${route}`, message);
    if (!this.closed) this.listener.arrived(state);
    return state;
  }

  /** Run one task at a time, so that answers cannot overtake each other. It may return a state. */
  #enqueue(task) {
    this.#waiting += 1;
    this.plan();
    this.#queue = this.#queue.then(async () => {
      const lockNewButtons = watchButtons();
      try {
        if (!this.closed) this.state = (await task()) ?? this.state;
      } catch (error) {
        this.paused = true;
        if (!this.closed) this.listener.failed(error);
      }
      this.#waiting -= 1;
      if (this.closed) return;
      this.listener.changed();
      lockNewButtons();
      this.plan();
    });
    return this.#queue;
  }
}
