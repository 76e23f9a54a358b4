// Quiet sounds, made on the spot. A CPU's touch has none, because the player must spot it.

import { settings } from "./memory.js";

const VOLUME = 0.05;
const FADED_VOLUME = VOLUME / 50;

/** Notes of a steady pitch, each of which starts `apart` seconds after the one before. */
function tune(pitches, { apart, seconds }) {
  return pitches.map((pitch, index) => ({
    delay: apart * index,
    seconds,
    from: pitch,
    to: pitch,
    wave: "triangle",
  }));
}

// A note glides `from` one pitch `to` another, in hertz, while it fades.
const SOUNDS = {
  card: [{ seconds: 0.06, from: 520, to: 260, wave: "triangle" }],
  touch: [{ seconds: 0.1, from: 500, to: 760, wave: "sine" }],
  oink: [
    { seconds: 0.09, from: 150, to: 230, wave: "sawtooth" },
    { delay: 0.11, seconds: 0.14, from: 220, to: 120, wave: "sawtooth" },
  ],
  joker: [{ seconds: 0.3, from: 400, to: 1100, wave: "sine" }],
  win: tune([523, 659, 784, 1047], { apart: 0.11, seconds: 0.22 }),
  end: tune([392, 330], { apart: 0.18, seconds: 0.28 }),
};

let context = null;
let lastSoundTime = null;

/** Returns whether sound is wanted and allowed. Browsers allow none before a first click or key. */
function wake() {
  if (settings.muted || !navigator.userActivation.hasBeenActive) return false;
  context ??= new AudioContext();
  // iOS stops the context when the screen locks or a call comes in, and never starts it again.
  if (context.state !== "running") context.resume().catch(() => {});
  return true;
}

/** iOS may refuse to start a context at any other moment than during a click or a key. */
export function wakeSoundOnGestures() {
  for (const type of ["pointerup", "click", "keydown"])
    document.addEventListener(type, wake, { capture: true });
}

export function playSound(name) {
  if (!wake()) return;
  // A stopped context's clock stands still, so its sounds would pile up and all play at once.
  if (context.state !== "running" && context.currentTime === lastSoundTime) return;
  lastSoundTime = context.currentTime;
  for (const note of SOUNDS[name]) playNote(note);
}

function playNote({ delay = 0, seconds, from, to, wave }) {
  const begin = context.currentTime + delay;
  const end = begin + seconds;
  const tone = new OscillatorNode(context, { type: wave });
  const volume = new GainNode(context);
  tone.frequency.setValueAtTime(from, begin).exponentialRampToValueAtTime(to, end);
  volume.gain.setValueAtTime(VOLUME, begin).exponentialRampToValueAtTime(FADED_VOLUME, end);
  tone.connect(volume).connect(context.destination);
  tone.start(begin);
  tone.stop(end);
}
