// Building elements. Strings always become text, so no name from a file can turn into markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {hidden: true}, "text")`. Attributes that start with "on" are listeners. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace the children, leaving out those that are `false` or missing. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child !== false && child != null));
  return element;
}

/** A picture from our own markup. Never pass it anything that came from the server. */
export function picture(className, viewBox, markup) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("class", className);
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  svg.innerHTML = markup;
  return svg;
}

/** Set CSS variables: `{x: "3px"}` sets `--x`. */
export function vary(element, variables) {
  for (const [name, value] of Object.entries(variables))
    element.style.setProperty(`--${name}`, value);
  return element;
}

/** Switch classes on or off: `{sad: true}` adds the class `sad`. */
export function flag(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, Boolean(on));
  return element;
}

export const px = (length) => `${length.toFixed(1)}px`;
export const range = (count) => Array.from({ length: count }, (_, index) => index);
