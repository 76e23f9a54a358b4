// How the Review writes its figures. A share of a win runs from 0 to 1, and a point is 0.01.

export const SEAT_COLOURS = ["#c9423f", "#2472c8", "#1f7a55", "#7449a8", "#a86a00"];

export const isGuess = (review) => review.certainty === "guess";
export const wholePercent = (share) => `${Math.round(100 * share)}%`;
export const signedPoints = (share) => signed(100 * share, 1);

export function signed(figure, digits = 0) {
  const text = figure.toLocaleString("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return text.replace("-", "−");
}
