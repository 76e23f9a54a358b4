// Dialogs, and where the keyboard's focus goes when they close.

import { byId } from "./dom.js";

/** The result card if it shows, and otherwise the table. */
export function focusGame() {
  const target = document.querySelector(".result:not([hidden])") ?? byId("felt");
  target.focus({ preventScroll: true });
}

export function showDialog(id) {
  byId("menu").close();
  focusGame(); // A closing dialog gives the focus back to whatever had it when it opened.
  byId(id).showModal();
  document.dispatchEvent(new Event("dialogopen"));
}

/** Ask a question, and call `action` if the answer is `yes`. */
export function confirmThen({ title, text, yes }, action) {
  byId("confirm-title").textContent = title;
  byId("confirm-text").textContent = text;
  Object.assign(byId("confirm-yes"), { textContent: yes, onclick: action });
  showDialog("confirm");
}

/** On a small screen, move the less used controls from the bars into the menu. */
export function keepMenu() {
  const small = matchMedia("(max-width: 820px), (max-height: 520px)"); // as in small-page.css
  const controls = [...document.querySelectorAll("[data-menu]")].map((control) => {
    const home = document.createComment("");
    control.before(home);
    return { control, home };
  });
  small.onchange = () => {
    if (!small.matches) byId("menu").close();
    for (const { control, home } of controls) {
      if (small.matches) byId(`menu-${control.dataset.menu}`).append(control);
      else home.after(control);
    }
  };
  small.onchange();
}
