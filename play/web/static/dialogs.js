// Dialogs, and where the keyboard's focus goes when they close.

import { byId } from "./dom.js";

// style/small-page.css has the same query.
const SMALL_SCREEN = "(max-width: 820px), (max-height: 520px)";

export const openDialog = () => document.querySelector("dialog[open]");

/** Focus the result card if it shows, and otherwise the felt. */
export function focusGame() {
  const target = document.querySelector(".result:not([hidden])") ?? byId("felt");
  target.focus({ preventScroll: true });
}

export function showDialog(id) {
  byId("menu").close();
  focusGame(); // A closing dialog gives the focus back to whatever had it when it opened.
  byId(id).showModal();
  keepConnectionNoticeOnTop();
  document.dispatchEvent(new Event("dialogopen"));
}

/** Nothing outside an open dialog can be drawn above it, so the notice moves into it. */
function keepConnectionNoticeOnTop() {
  const parent = openDialog() ?? document.body;
  parent.append(byId("connection"));
}

export function wireDialogs() {
  for (const button of document.querySelectorAll("[data-close]"))
    button.addEventListener("click", () => button.closest("dialog").close());
  for (const dialog of document.querySelectorAll("dialog"))
    dialog.addEventListener("close", keepConnectionNoticeOnTop);
}

/** Ask a question, and call `action` if the player presses the button that says `yes`. */
export function confirmThen({ title, text, yes }, action) {
  byId("confirm-title").textContent = title;
  byId("confirm-text").textContent = text;
  byId("confirm-yes").textContent = yes;
  byId("confirm-yes").onclick = action;
  showDialog("confirm");
}

/** On a small screen, move the less used controls from the bars into the menu. */
export function keepMenu() {
  const small = matchMedia(SMALL_SCREEN);
  const controls = [...document.querySelectorAll("[data-menu]")].map((control) => {
    const placeInBar = document.createComment("");
    control.before(placeInBar);
    return { control, placeInBar };
  });
  function placeControls() {
    if (!small.matches) byId("menu").close();
    for (const { control, placeInBar } of controls) {
      if (small.matches) byId(`menu-${control.dataset.menu}`).append(control);
      else placeInBar.after(control);
    }
  }
  small.onchange = placeControls;
  placeControls();
}
