// Keeps one game going. The server has no clock: the game moves when this asks for a step.
//
// A game's table class has an `element` and these methods:
//   draw(state)   show a state at once
//   tell(state)   show how the last step led to this one; may be async
//   next()        `{delay}` until the next step, or `null` while it waits for the player
//   move()        the player's part of that step
//   press(key)    handle a key, and say whether it was one of its own
//   outcome()     what the result card says

import { ask } from "./api.js";

const MOVED_ON = 409;

export class Driver {
  #queue = Promise.resolve();
  #waiting = 0;
  #timer;

  /** `listener` has `coach()`, `changed()` and `failed(error)`. */
  constructor(key, state, listener) {
    Object.assign(this, { key, state, listener, table: null, paused: false, closed: false });
  }

  /** Set the timer for the next step afresh. Call it whenever anything that it depends on changes. */
  plan() {
    clearTimeout(this.#timer);
    const away = document.hidden || document.querySelector("dialog[open]");
    if (this.closed || this.paused || this.#waiting || this.state.finished || away) return;
    const next = this.table.next();
    if (next) this.#timer = setTimeout(() => this.step(), next.delay);
  }

  pause(paused) {
    this.paused = paused;
    this.listener.changed();
    this.plan();
  }

  step() {
    return this.#inTurn(async () => {
      if (this.state.finished || !this.table.next()) return;
      const state = await this.#ask("step", { step: this.state.step, ...this.table.move() });
      if (!this.closed) await this.table.tell(state);
      return state;
    });
  }

  /** Any other message to the game. `message` may be a function of the state when its turn comes. */
  send(route, message = {}) {
    return this.#inTurn(async () => {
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
    this.#queue.then(() => ask(`rooms/${this.key}/close`)).catch(() => {}); // Else it is dropped when idle.
  }

  #ask(route, message) {
    return ask(`rooms/${this.key}/${route}`, { ...message, coach: this.listener.coach() });
  }

  /** One message at a time, so that answers cannot overtake each other. */
  #inTurn(task) {
    this.#waiting += 1;
    this.plan();
    this.#queue = this.#queue.then(async () => {
      try {
        if (!this.closed) this.state = (await task()) ?? this.state;
      } catch (error) {
        if (error.status === MOVED_ON) this.send("look");
        else if (!this.closed) {
          this.paused = true;
          this.listener.failed(error);
        }
      }
      this.#waiting -= 1;
      if (!this.closed) this.listener.changed();
      this.plan();
    });
    return this.#queue;
  }
}
