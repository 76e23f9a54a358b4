// The deck. A card's id is 13 * suit + rank, and the jokers come after those.

import { h, picture } from "../dom.js";

export const FIRST_JOKER = 52;
export const RANKS = ["A", "K", "Q", "J", "10", "9", "8", "7", "6", "5", "4", "3", "2"];
export const SUIT_SIGNS = ["♠", "♥", "♦", "♣"];
const SUIT_COLOURS = ["black", "red", "red", "black"];
const RANK_NAMES = ["ace", "king", "queen", "jack", ...RANKS.slice(4)];
const SUIT_NAMES = ["spades", "hearts", "diamonds", "clubs"];

export const cardId = (suit, rank) => RANKS.length * suit + rank;
export const suitOf = (card) => Math.floor(card / RANKS.length);
export const rankOf = (card) => card % RANKS.length;

// Each is drawn in a box of 100 by 100.
const SUIT_SHAPES = [
  "M50 3C34 24 6 38 6 59c0 13 10 21 21 21 8 0 15-4 19-10-1 12-5 20-13 27h34c-8-7-12-15-13-27 4 6 11 10 19 10 11 0 21-8 21-21C94 38 66 24 50 3Z",
  "M50 95C24 70 4 54 4 32 4 17 15 8 28 8c10 0 18 6 22 15C54 14 62 8 72 8c13 0 24 9 24 24 0 22-20 38-46 63Z",
  "M50 0Q67 27 90 50 67 73 50 100 33 73 10 50 33 27 50 0Z",
  "M50 3a21 21 0 0 0-16 35 21.5 21.5 0 1 0 12 32c-1 12-5 20-13 27h34c-8-7-12-15-13-27a21.5 21.5 0 1 0 12-32A21 21 0 0 0 50 3Z",
];
const STAR = "M50 2l14 32 35 3-26 23 8 35-31-18-31 18 8-35L1 37l35-3Z";

// For each number: the heights of the pairs of pips, and of the pips down the middle.
const PIPS = {
  2: { pairs: [], singles: [30, 110] },
  3: { pairs: [], singles: [28, 70, 112] },
  4: { pairs: [55, 85], singles: [] },
  5: { pairs: [48, 92], singles: [70] },
  6: { pairs: [28, 70, 112], singles: [] },
  7: { pairs: [26, 70, 114], singles: [48] },
  8: { pairs: [26, 70, 114], singles: [48, 92] },
  9: { pairs: [25, 55, 85, 115], singles: [70] },
  10: { pairs: [25, 55, 85, 115], singles: [40, 100] },
};

// The pips below the middle of a card are upside down.
const MIDDLE_Y = 70;

const GOLD = 'fill="#f5b93c" stroke="#b9791a" stroke-width="1" stroke-linejoin="round"';
const HATS = {
  K: `<path d="M37 53l-3-19 9 8 7-13 7 13 9-8-3 19Z" ${GOLD}/><circle cx="50" cy="46" r="2.6"/>
      <path d="M50 79c-4 4-10 4-14-1 1 8 10 9 14 4 4 5 13 4 14-4-4 5-10 5-14 1Z" fill="#fff"/>`,
  Q: `<path d="M39 53l-2-12 7 5 6-9 6 9 7-5-2 12Z" ${GOLD}/>
      <circle cx="37" cy="39" r="2.2"/><circle cx="50" cy="35" r="2.6"/><circle cx="63" cy="39" r="2.2"/>
      <path d="M39 90q11 10 22 0" fill="none" stroke="#fff" stroke-width="3.4" stroke-dasharray="0 4.4" stroke-linecap="round"/>`,
  J: `<path d="M54 47c0-9 6-15 14-16 1 8-4 15-12 18Z" ${GOLD}/>
      <path d="M33 55c0-9 8-13 17-13s16 4 17 11c-10-3-23-3-34 2Z"/>`,
  joker: `<path d="M50 53c-9-9-6-19 0-26 6 7 9 17 0 26Z" fill="#2f9c86"/>
      <path d="M35 56c0-8-3-12-10-9 3-13 22-12 26 5Z" fill="#d8434b"/><path d="M65 56c0-8 3-12 10-9-3-13-22-12-26 5Z"/>
      <g ${GOLD}><circle cx="25" cy="49" r="3"/><circle cx="50" cy="26" r="3"/><circle cx="75" cy="49" r="3"/>
      <path d="M33 86l2 11 7-5 8 9 8-9 7 5 2-11q-17 7-34 0Z"/></g>`,
};

const pip = (shape, x, y, size, upsideDown = false) =>
  `<path d="${shape}" transform="translate(${x} ${y}) scale(${size / 100}) rotate(${upsideDown ? 180 : 0}) translate(-50 -50)"/>`;

const courtPig = (hat, shape) => `
  <rect x="27" y="22" width="46" height="96" rx="9" fill="#fdeccb"/>
  <path d="M27 109V100c0-17 46-17 46 0v9q0 9-9 9H36q-9 0-9-9Z"/><g fill="#fdeccb">${pip(shape, 50, 108, 12)}</g>
  <path d="M33 63l-3-14 13 5ZM67 63l3-14-13 5Z" fill="#ee8fa0" stroke="#ee8fa0" stroke-width="3" stroke-linejoin="round"/>
  <ellipse cx="50" cy="70" rx="20" ry="19" fill="#fbbcc3"/><ellipse cx="50" cy="74.5" rx="8.5" ry="6" fill="#ee8fa0"/>
  <g fill="#4a2c2a"><circle cx="41" cy="65" r="2"/><circle cx="59" cy="65" r="2"/></g>
  <g fill="#a9495f"><ellipse cx="47" cy="74.5" rx="1.4" ry="2.2"/><ellipse cx="53" cy="74.5" rx="1.4" ry="2.2"/></g>${hat}`;

function middle(rank, shape) {
  if (rank in HATS) return courtPig(HATS[rank], shape);
  if (rank === "A") {
    const halo = '<circle cx="50" cy="72" r="28" fill="#fdeccb"/>';
    return halo + pip(shape, 50, 72, 40);
  }
  const { pairs, singles } = PIPS[rank];
  const places = [
    ...pairs.flatMap((y) => [
      [38, y],
      [62, y],
    ]),
    ...singles.map((y) => [50, y]),
  ];
  const size = places.length > 6 ? 18 : 21;
  return places.map(([x, y]) => pip(shape, x, y, size, y > MIDDLE_Y)).join("");
}

function describe(card) {
  if (card >= FIRST_JOKER) return { rank: "joker", shape: STAR, colour: "purple" };
  const suit = suitOf(card);
  return { rank: RANKS[rankOf(card)], shape: SUIT_SHAPES[suit], colour: SUIT_COLOURS[suit] };
}

function corner(rank, shape) {
  if (rank === "joker") return pip(shape, 15, 17, 21);
  const squeeze = rank === "10" ? 'textLength="23" lengthAdjust="spacingAndGlyphs"' : "";
  return `<text x="15" y="26" font-size="25" ${squeeze}>${rank}</text>${pip(shape, 15, 40, 17)}`;
}

export function cardFace(card) {
  const { rank, shape, colour } = describe(card);
  const index = corner(rank, shape);
  const markup = `${middle(rank, shape)}${index}<g transform="rotate(180 50 70)">${index}</g>`;
  return h(`.card.${colour}`, { "data-card": card }, picture("", "0 0 100 140", markup));
}

/** A face for cards too small for pips. */
export function miniCard(card) {
  const { rank, shape, colour } = describe(card);
  const markup =
    rank === "joker"
      ? pip(shape, 50, 70, 76)
      : `<text x="50" y="64" font-size="68">${rank}</text>${pip(shape, 50, 102, 52)}`;
  return h(
    `.card.mini.${colour}`,
    { role: "img", "aria-label": cardName(card) },
    picture("", "0 0 100 140", markup),
  );
}

export const cardBack = () => h(".card.back");
export const rankName = (rank) => RANK_NAMES[rank];

export function cardName(card) {
  if (card >= FIRST_JOKER) return "joker";
  return `${rankName(rankOf(card))} of ${SUIT_NAMES[suitOf(card)]}`;
}
