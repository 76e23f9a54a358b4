// Saying that a panel goes on below its edge. A phone shows no scroll bar until one scrolls.

import { flag } from "./dom.js";

// Up to this many pixels below the edge are only padding.
const PADDING_PX = 14;

/** Give `panel` the class `more-below` whenever that is so. style/panels.css draws the sign. */
export function signalMore(panel) {
  function update() {
    const below = panel.scrollHeight - panel.clientHeight - panel.scrollTop;
    flag(panel, { "more-below": below > PADDING_PX });
  }
  panel.addEventListener("scroll", update);
  new ResizeObserver(update).observe(panel);
  new MutationObserver(update).observe(panel, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "open"],
  });
  return panel;
}
