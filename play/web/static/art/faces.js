// An animal for each of thirteen seats. Every nose is in the same place, where the paw lands.

import { picture, vary } from "../dom.js";

const INK = "#3d2725";
const mirrored = (markup) => `${markup}<g transform="matrix(-1 0 0 1 100 0)">${markup}</g>`;
const oval = (x, y, rx, ry, fill, tilt = 0) =>
  `<ellipse cx="${x}" cy="${y}" rx="${rx}" ry="${ry}" fill="${fill}" transform="rotate(${tilt} ${x} ${y})"/>`;
const blob = (path, fill) =>
  `<path d="${path}" fill="${fill}" stroke="${fill}" stroke-width="5" stroke-linejoin="round"/>`;

const roundEars = (fur, inner, size = 12) =>
  mirrored(oval(22, 28, size, size, fur) + oval(22, 28, size * 0.58, size * 0.58, inner));
const pointedEars = (fur, inner) =>
  mirrored(blob("M16 46L15 12l27 14Z", fur) + blob("M22 36l-1-14 11 6Z", inner));
const nose = (fill = INK) => blob("M47 61h6l-3 3Z", fill);
const muzzle = (fill) => oval(50, 70, 17, 14, fill);
const snout = (fill, holes, width = 14) =>
  oval(50, 64, width, 9.5, fill) + mirrored(oval(45, 64, 2.2, 3.2, holes));
const whiskers = mirrored(
  `<path d="M24 64L7 61M24 69L8 72" stroke="${INK}" stroke-width="1.2" stroke-linecap="round" opacity=".55"/>`,
);
const wool = (places, size) =>
  mirrored(places.map(([x, y]) => oval(x, y, size, size, "#fffaf0")).join(""));

// `behind` is drawn before the head, and `features` on top of it.
const ANIMALS = [
  {
    kind: "pig",
    fur: "#fbbcc3",
    behind: pointedEars("#f4a3b0", "#e57f93"),
    features: snout("#ee8fa0", "#a9495f"),
  },
  {
    kind: "cat",
    fur: "#f5ad5c",
    behind: pointedEars("#f5ad5c", "#f9d2c0"),
    features: `<path d="M50 25v11M41 26l1 8M59 26l-1 8" stroke="#d17c2c" stroke-width="3.6" stroke-linecap="round"/>
     ${muzzle("#ffe9cf")}${nose("#d9677a")}${whiskers}`,
  },
  {
    kind: "bear",
    fur: "#b9805a",
    behind: roundEars("#b9805a", "#e9c5a0"),
    features: muzzle("#f0d5b4") + oval(50, 63, 6, 4.4, INK),
  },
  {
    kind: "rabbit",
    fur: "#f7f1ea",
    behind: mirrored(oval(34, 17, 9, 22, "#f7f1ea", -10) + oval(34, 17, 4.4, 15, "#f7bcc4", -10)),
    features: nose("#e8879a") + whiskers,
  },
  {
    kind: "fox",
    fur: "#ec7f42",
    behind: pointedEars("#ec7f42", "#66392e"),
    features: `<path d="M12 57c14-3 30 0 38 9 8-9 24-12 38-9 0 21-17 33-38 33S12 78 12 57Z" fill="#fff4e4"/>${nose()}`,
  },
  {
    kind: "frog",
    fur: "#8fcb6b",
    behind: mirrored(oval(27, 31, 13, 13, "#8fcb6b")),
    features:
      mirrored(oval(34, 49, 9, 10, "#fff") + oval(46.5, 63, 1.4, 1.4, INK)) +
      oval(50, 80, 22, 9, "#c8e6a0"),
  },
  {
    kind: "panda",
    fur: "#fbf8f3",
    behind: roundEars("#4b4347", "#4b4347"),
    features:
      mirrored(oval(33, 51, 9.5, 12, "#4b4347", 25) + oval(35, 50, 5.4, 5.8, "#fff")) + nose(),
  },
  {
    kind: "chick",
    fur: "#ffd95e",
    behind: blob("M44 26c-5-8-4-12-1-13 3 3 5 6 6 9 1-6 4-10 8-11 2 5 0 10-3 15Z", "#f7b733"),
    features: blob("M44 63l6-4 6 4-6 4Z", "#f08a3c"),
  },
  {
    kind: "dog",
    fur: "#e8c79a",
    behind: "",
    features: `${oval(65, 48, 11, 12, "#c99a62")}${mirrored(oval(15, 49, 10, 23, "#8d5f3d", 16))}
     ${muzzle("#fdf0dc")}${oval(50, 63, 6, 4.4, INK)}`,
  },
  {
    kind: "sheep",
    fur: "#e9c9ae",
    behind:
      wool(
        [
          [40, 22],
          [24, 29],
          [14, 44],
          [12, 62],
          [20, 78],
        ],
        13,
      ) + mirrored(oval(9, 53, 11, 6, "#d8ab8a", -20)),
    features:
      wool(
        [
          [43, 29],
          [30, 32],
        ],
        9.5,
      ) + nose("#a9645a"),
  },
  {
    kind: "mouse",
    fur: "#b9b4c4",
    behind: roundEars("#b9b4c4", "#f5bcc6", 18),
    features: muzzle("#dedae5") + oval(50, 63, 4.6, 4, "#e2798e") + whiskers,
  },
  {
    kind: "cow",
    fur: "#fbf6ee",
    behind: mirrored(
      blob("M29 28c-4-5-4-10-2-14 2 4 5 7 9 9Z", "#e7b969") + oval(12, 39, 12, 7, "#6b4b3e", 20),
    ),
    features: `<path d="M56 22.5c13 2 24 10 29 21-9 3-12-2-19-4s-11-9-10-17Z" fill="#6b4b3e"/>
     ${oval(50, 71, 23, 16, "#f8c3c1")}${mirrored(oval(43, 64, 2.4, 3, "#b9676c"))}`,
  },
  {
    kind: "koala",
    fur: "#9fb0ba",
    behind: roundEars("#9fb0ba", "#eef1f3", 17),
    features: oval(50, 61, 7.5, 10, "#4b4347"),
  },
];

export function face(seat) {
  const { fur, behind, features } = ANIMALS[seat];
  const line = `fill="none" stroke="${INK}" stroke-width="2" stroke-linecap="round"`;
  const markup = `${behind}${oval(50, 56, 38, 34, fur)}${features}
    <g opacity=".38">${mirrored(oval(24, 63, 6, 4, "#f2667c"))}</g>
    <g class="eyes">${mirrored(oval(35, 50, 3.6, 4.3, INK))}${oval(36.2, 48.4, 1.2, 1.2, "#fff")}${oval(66.2, 48.4, 1.2, 1.2, "#fff")}</g>
    <path class="smile" d="M44 77q6 5 12 0" ${line}/><path class="frown" d="M44 80q6-5 12 0" ${line}/>
    <path class="tear" d="M69 55c5 7 4 11 0 11s-5-4 0-11Z" fill="#6cc3ee"/>
    <g class="paw" fill="${fur}" stroke="${INK}" stroke-opacity=".75" stroke-width="2" stroke-linecap="round">
      <path d="M69 91L54 77C36 77 35 55 51 54c8 0 14 5 15 11l17 13q-3 10-14 13Z"/>
      <path d="M42 65l7 3M47 57l6 5.5"/>
    </g>`;
  // Everybody blinks in their own time, so that a moving face is not by itself a sign.
  const shuffled = (seat * 7) % ANIMALS.length;
  return vary(picture("face", "0 0 100 94", markup), { blink: `${3.4 + 0.31 * shuffled}s` });
}
