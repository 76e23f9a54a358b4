// Quiet sounds, made on the spot. A CPU's touch has none, because the player must spot it.

import { settings } from "./memory.js";

const VOLUME = 0.05;
// Each note is `[start, seconds, first pitch, last pitch, wave]`, with the pitches in hertz.
const SOUNDS = {
  card: [[0, 0.06, 520, 260, "triangle"]],
  touch: [[0, 0.1, 500, 760, "sine"]],
  oink: [
    [0, 0.09, 150, 230, "sawtooth"],
    [0.11, 0.14, 220, 120, "sawtooth"],
  ],
  joker: [[0, 0.3, 400, 1100, "sine"]],
  win: [523, 659, 784, 1047].map((pitch, index) => [0.11 * index, 0.22, pitch, pitch, "triangle"]),
  end: [392, 330].map((pitch, index) => [0.18 * index, 0.28, pitch, pitch, "triangle"]),
};

let context;

export function playSound(name) {
  // Browsers allow no sound before the first click or key.
  if (settings.muted || !navigator.userActivation?.hasBeenActive) return;
  context ??= new AudioContext();
  for (const [start, seconds, from, to, type] of SOUNDS[name]) {
    const [begin, end] = [context.currentTime + start, context.currentTime + start + seconds];
    const [tone, volume] = [new OscillatorNode(context, { type }), new GainNode(context)];
    tone.frequency.setValueAtTime(from, begin).exponentialRampToValueAtTime(to, end);
    volume.gain.setValueAtTime(VOLUME, begin).exponentialRampToValueAtTime(VOLUME / 50, end);
    tone.connect(volume).connect(context.destination);
    tone.start(begin);
    tone.stop(end);
  }
}
