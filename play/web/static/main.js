// Opening the page: going on with this tab's game, or starting one.

import { ask } from "./api.js";
import { wireControls } from "./controls.js";
import { keepMenu } from "./dialogs.js";
import { byId } from "./dom.js";
import { saveSettings, settings, tab } from "./memory.js";
import { showProblem } from "./notices.js";
import { failed, NOT_FOUND, session, sitDown, start } from "./session.js";

async function open() {
  byId("problem-close").onclick = () => showProblem(null);
  keepMenu();
  const opening = await ask("opening");
  session.replaying = document.body.classList.toggle("replaying", opening.replay);
  // A game, rules or CPUs that were named on the command line win over the remembered ones.
  if (opening.id && opening.id !== settings.openingId && !opening.replay)
    saveSettings({ openingId: opening.id, game: opening.game, choices: {} });
  if (tab.key)
    await sitDown(tab.key).catch((error) => error.status === NOT_FOUND || Promise.reject(error));
  if (!session.driver) await start(settings.game ?? opening.game, { watch: false });
  // The remembered table may be one that this server refuses, so try the server's own.
  if (!session.driver) await start(opening.game, { rules: null, cpus: [] });
  if (session.driver) wireControls();
}

open().catch(failed);
