// Keeping a duplicated tab out of the game of the tab that it was copied from.
//
// A duplicate starts with a copy of the original's storage. So does a tab that the browser has
// unloaded to save memory, and that one must get its game back. The two differ only in whether the
// original is still there, so a tab announces its game and gives it up if another tab objects.

import { saveTab, tab } from "./memory.js";

export function leaveGameIfDuplicate() {
  // A tab with no storage inherits no game, and Firefox would refuse it the channel.
  if (!saveTab()) return;
  const otherTabs = new BroadcastChannel("pigpen");
  otherTabs.onmessage = ({ data: { type, key } }) => {
    if (key !== tab.key) return;
    if (type === "resuming") {
      otherTabs.postMessage({ type: "taken", key });
    } else {
      // Leaving in the usual way would close the other tab's game on the server.
      saveTab({ key: null });
      location.reload();
    }
  };
  if (tab.key) otherTabs.postMessage({ type: "resuming", key: tab.key });
}
