// Opening the page: going on with this tab's game, or starting one.
//
// The page is plain ES modules, with no build step. These are the places to start reading:
//   session.js   the tab's game, and keeping everything round it up to date
//   driver.js    asking the server for each step; the server has no clock of its own
//   games.js     what the page needs of a game, each of which has a folder
//   memory.js    all that outlasts a reload
// tests/play/web/test_page_oldest_browsers.py refuses features that the oldest browsers lack.

import { NOT_FOUND } from "./api.js";
import { askOpening } from "./choices.js";
import { wireControls } from "./controls.js";
import { keepMenu, wireDialogs } from "./dialogs.js";
import { byId } from "./dom.js";
import { leaveGameIfDuplicate } from "./duplicates.js";
import { tab } from "./memory.js";
import { showProblem } from "./notices.js";
import { signalMore } from "./scrolling.js";
import { failed, session, sitDown, start } from "./session.js";
import { wakeSoundOnGestures } from "./sound.js";

const RESTARTED = "The server was restarted, and your last game ended with it. This is a new one.";
const DROPPED = "Your last game was no longer on the server. This is a new one.";

async function resume(key, opening) {
  try {
    await sitDown(key, opening);
  } catch (error) {
    if (error.status !== NOT_FOUND) throw error;
  }
}

async function openPage() {
  leaveGameIfDuplicate();
  byId("problem-close").onclick = () => showProblem(null);
  keepMenu();
  wireDialogs();
  wakeSoundOnGestures();
  for (const panel of document.querySelectorAll(".scrolls, dialog")) signalMore(panel);
  const opening = await askOpening();
  const { key, server } = tab;
  if (key) await resume(key, opening);
  if (!session.driver) await start({ watch: false });
  // This server may refuse the remembered rules, so try its own.
  if (!session.driver) await start({ game: opening.game, rules: null, everyCpu: null, cpus: [] });
  if (!session.driver) return;
  if (key && key !== tab.key) showProblem(server === opening.server ? DROPPED : RESTARTED);
  wireControls();
}

openPage().catch(failed);
