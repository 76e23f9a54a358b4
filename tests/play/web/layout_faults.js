// Evaluated in the page by `layout_faults` of helpers.py. It returns a sentence for each fault.
() => {
  // A panel may scroll up and down, and nothing may scroll sideways.
  const PANELS = "dialog, .scrolls";
  const PIECES = "button, select, input, .seat, .banner, .held, .slot, .result";
  const TEXTS = "p, b, h2, h3, li, small, button, .agent-name, .score";
  const TEXT_FRAMES = `button, .plate, .banner, footer, .result li, .result, .notice, ${PANELS}`;
  // No two elements of one group may overlap.
  const GROUPS = [
    ".seat, .banner, .four, .nose, .side, .hand, .ring, :is(header, footer) button",
    ".seat, .hand, .rule-strip, .plaque",
    ".token, .untrained, .count, .open-hand",
    ".notice, .hand, .four, .nose",
  ];
  // A piece of an agent's name that is no longer than "champion" must show in full.
  const SHORT_NAME = 8;

  const faults = [];
  const topLayer = document.querySelector("dialog[open]") ?? document.body;
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && !element.closest("#log, h1, .tag");
  const shown = (selector) => [...topLayer.querySelectorAll(selector)].filter(isShown);
  const name = (element) => `${element.id || element.className} “${element.textContent.trim()}”`;
  const box = (element) => element.getBoundingClientRect();

  function within(inner, outer, { scrolls = false } = {}) {
    const fitsAcross = inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
    const fitsDown = inner.top >= outer.top - 3 && inner.bottom <= outer.bottom + 3;
    return fitsAcross && (fitsDown || scrolls);
  }

  const { scrollWidth, scrollHeight } = document.documentElement;
  if (scrollWidth > innerWidth || scrollHeight > innerHeight) faults.push("the page scrolls");

  for (const piece of shown(PIECES)) {
    const panel = piece.parentNode.closest(PANELS);
    const frame = panel ?? piece.closest("#felt") ?? document.body;
    if (!within(box(piece), box(frame), { scrolls: panel !== null }))
      faults.push(`${name(piece)} sticks out`);
    if (!panel && !within(box(piece), screen)) faults.push(`${name(piece)} is off the screen`);
  }

  for (const text of shown(TEXTS).filter((element) => element.textContent)) {
    const frame = text.closest(TEXT_FRAMES);
    const contents = new Range();
    contents.selectNodeContents(text);
    // These end in dots where they are too long.
    const extent = text.matches(".agent-name, #status") ? box(text) : box(contents);
    if (frame && !within(extent, box(frame), { scrolls: frame.matches(PANELS) }))
      faults.push(`${name(text)} is clipped`);
  }

  for (const piece of shown(".agent-name bdi")) {
    if (piece.textContent.length <= SHORT_NAME && piece.scrollWidth > piece.clientWidth)
      faults.push(`the name “${piece.textContent}” is cut short`);
  }

  const textNodes = document.createTreeWalker(topLayer, NodeFilter.SHOW_TEXT);
  while (textNodes.nextNode()) {
    const node = textNodes.currentNode;
    if (node.parentNode.closest("svg") || !isShown(node.parentNode)) continue;
    for (const word of node.data.matchAll(/\p{L}{2,}/gu)) {
      const letters = new Range();
      letters.setStart(node, word.index);
      letters.setEnd(node, word.index + word[0].length);
      const lines = new Set([...letters.getClientRects()].map(({ top }) => Math.round(top)));
      if (lines.size > 1) faults.push(`“${word[0]}” breaks in mid-word`);
    }
  }

  for (const panel of document.querySelectorAll(".scrolls, dialog[open]")) {
    if (!isShown(panel) || !topLayer.contains(panel)) continue;
    const sign = panel.matches("dialog")
      ? getComputedStyle(panel.querySelector(".buttons"), "::before")
      : getComputedStyle(panel, "::after");
    const hiddenBelow = panel.scrollHeight - panel.clientHeight - panel.scrollTop;
    if (hiddenBelow > 20 && sign.content === "none")
      faults.push(`${panel.id || panel.className} is cut off with no sign of more`);
    if (panel.scrollWidth > panel.clientWidth + 1)
      faults.push(`${panel.id || panel.className} scrolls sideways`);
  }

  for (const pieces of GROUPS.map(shown)) {
    for (const [index, one] of pieces.entries()) {
      for (const other of pieces.slice(0, index)) {
        const [a, b] = [box(one), box(other)];
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1 && down > 1) faults.push(`${name(one)} covers ${name(other)}`);
      }
    }
  }
  return faults;
};
