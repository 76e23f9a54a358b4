// The games that the page can show. No other shared script imports a game's folder.
//
// A game is an object with these members. Those marked ? may be left out.
//   name, title              its name on the server, and for players
//   keys                     a sentence on its keys, for screen readers
//   Table                    the class that draws it; see driver.js
//   presets                  the label of each of the server's presets
//   controls                 the fields of the Custom panel; see setup.js
//   outcome(state)           how a game has ended; see result.js
//   moveLabel(state, move)   a move, as the Coach's figures list it
//   moveLines(state, events) the lines that one step adds to the last moves
//   facts(state)             what the Coach shows below its advice
//   isOut(state)?            whether the player has left a game that goes on
//   isOthersTurn(state)?     whether the player has to wait for another seat
//   summary(advice)?         the Coach's advice without figures, if the server values each move
//   review(state, answer, seek)?  the contents of the Review
//   levelWords?              the end of each level's tooltip
// Its rules are explained by the dialog `help-NAME` in index.html. On the server it needs a web
// part and levels, which its registration names.

import { buta } from "./buta/game.js";
import { pig } from "./pig/game.js";

export const GAMES = { buta, pig };
