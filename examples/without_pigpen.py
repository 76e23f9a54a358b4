"""Use an exported Buta no Shippo CPU without a state, with only onnxruntime and numpy.

    python examples/without_pigpen.py cpu.onnx

The file's metadata holds the observation's layout, the actions' names and test vectors.
"""

import json
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
facts = json.loads(session.get_modelmeta().custom_metadata_map["pigpen"])
if facts["format"] != 1 or facts["env_id"] not in ("pigpen/buta-v0", "pigpen/buta-v1"):
    sys.exit("this program reads CPUs of Buta no Shippo without a state, which have format 1")


def logits_of(observation, mask) -> np.ndarray:
    """The model takes a batch, so this gives it a batch of one."""
    inputs = {"observation": np.int8([observation]), "action_mask": np.int8([mask])}
    (logits,) = session.run(["logits"], inputs)
    return logits[0]


def flags(cards: str) -> np.ndarray:
    """A 1 for each of the named cards, among all 54."""
    return np.isin(facts["actions"][:54], [f"play {card}" for card in cards.split()]).astype(int)


for vector in facts["test_vectors"]:
    logits = logits_of(vector["observation"], vector["action_mask"])
    np.testing.assert_allclose(logits, vector["logits"], rtol=1e-3, atol=1e-3)

# Two players. We hold three cards, the other holds two, and 8D lies on KC.
ours, theirs, pile = flags("QD 3S 3H"), flags("9C 2C"), flags("KC 8D")
fields = {
    "hand": ours,
    "top": flags("8D"),
    "pile_size": 2,
    "tail_size": 45,
    "counts": [3, 2, 0, 0, 0],
    "players": 2,
    "match_rank": 1,
    "play_from_hand": 1,
    "jokers": 0,
    "again": 0,
    "suits": 4,
    "ranks": 13,
    "seen": ours + theirs + pile,
    "pile": pile,
    "holder": ours + 2 * theirs,
}
observation = np.hstack([fields[field["name"]] for field in facts["observation"]])
mask = [*ours, 1]  # We may play any of our cards, or flip.
logits = logits_of(observation, mask)

# A CPU either draws its move from the softmax of the logits, or always takes the best.
probs = np.exp(logits - logits.max()) if facts["sample"] else np.eye(55)[logits.argmax()]
for action in np.flatnonzero(mask):
    print(f"{facts['actions'][action]}: {probs[action] / probs.sum():.1%}")
