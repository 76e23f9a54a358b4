// What this tab remembers across a reload: its game and its settings.

const NAME = "pigpen";
const blank = () => ({ key: null, choices: {}, speeds: {}, coaches: {}, coaching: false });

function recall() {
  const stored = JSON.parse(sessionStorage.getItem(NAME));
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  // A duplicated tab starts with a copy of the storage, while the original is still open.
  const duplicate = stored?.open && !reloaded && !document.wasDiscarded;
  return { ...blank(), ...stored, ...(duplicate && { key: null }) };
}

export const memory = recall();

export function remember(changes = {}) {
  sessionStorage.setItem(NAME, JSON.stringify(Object.assign(memory, { open: true }, changes)));
}

export const forget = () => remember(blank());

addEventListener("pagehide", () => remember({ open: false }));
addEventListener("pageshow", () => remember());
