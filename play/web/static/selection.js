// The one card that the player has picked out. It is highlighted, and it is the one that is played.

export class Selection {
  element = null;
  // What made the selection: "mouse", "keys" or "finger".
  source = "mouse";
  // While the mouse is over a followed area: `{area, aim, clientX, clientY}`.
  #mouse = null;

  select(element, source = "keys") {
    if (element !== this.element) this.element?.classList.remove("chosen");
    element?.classList.add("chosen");
    this.element = element;
    this.source = source;
  }

  /** Follow the mouse over `area`. `aim({target, clientX, clientY})` gives its card, or `null`. */
  follow(area, aim) {
    area.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse") return;
      this.#mouse = { area, aim, clientX: event.clientX, clientY: event.clientY };
      this.#hover(aim(event));
    });
    area.addEventListener("pointerleave", () => {
      this.#mouse = null;
      this.#hover(null);
    });
    area.addEventListener("transitionend", () => this.aimAgain());
  }

  /** Call this when cards have moved. A browser sends no move for a mouse that stands still. */
  aimAgain() {
    if (!this.#mouse || this.source !== "mouse") return;
    const { area, aim, clientX, clientY } = this.#mouse;
    const target = document.elementFromPoint(clientX, clientY);
    this.#hover(area.contains(target) ? aim({ target, clientX, clientY }) : null);
  }

  /** The mouse is over `element`, or over no card. Empty felt undoes only its own choice. */
  #hover(element) {
    if (element || this.source === "mouse") this.select(element, "mouse");
  }
}
