import pickle

import numpy as np
import pytest

import pigpen
from pigpen.agents.exported import ExportedAgent

TABLES = [
    {"players": 2},
    {"players": 2, "match": "suit", "jokers": 2, "after_take": "again"},
    {"players": 2, "suits": 3, "ranks": 4, "jokers": 2},
    {"players": 3, "jokers": 2, "after_take": "again"},
    {"players": 4, "match": "suit"},
    {"players": 5, "jokers": 2},
]


def turns_at(table):
    """The observations and masks of a few whole games."""
    batch = pigpen.make_batch("buta", 4, memory="perfect", encoding="cards", **table)
    step, rng = batch.reset(seed=0), np.random.default_rng(0)
    observations, masks = [], []
    for _ in range(130):
        observations.append(step.observations.astype(np.int8))
        masks.append(step.masks.astype(np.int8))
        weights = step.masks * rng.random(step.masks.shape)
        weights[rng.random(len(weights)) < 0.6, -1] += 1  # Flips bring the games to their ends.
        step = batch.step(weights.argmax(axis=1))
    return np.concatenate(observations), np.concatenate(masks)


@pytest.mark.parametrize("name", ["champion", "champion-v2", "champion-v1"])
def test_a_champion_gives_the_logits_of_its_file_to_the_last_bit(name, monkeypatch):
    champion = pickle.loads(pickle.dumps(pigpen.load_agent(name, "buta")))
    file = ExportedAgent("file", champion.content)
    assert champion.model_hash == file.model_hash
    monkeypatch.setattr(champion, "_session", None)  # The whole file is not asked.
    by_table = [turns_at(table) for table in TABLES]
    for turns in by_table:
        assert np.array_equal(champion.run(["logits"], *turns), file.run(["logits"], *turns))

    # The file itself rounds a logarithm by a row's place in the batch.
    mixed = [np.concatenate(part)[::10] for part in zip(*by_table, strict=True)]
    found, wanted = (agent.run(["logits"], *mixed) for agent in (champion, file))
    np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-6)


def test_any_bytes_give_a_champion_moves_or_an_error():
    champion, rng = pigpen.load_agent("champion", "buta"), np.random.default_rng(0)
    observations, masks = (part[:40] for part in turns_at(TABLES[3]))
    answered = 0
    for seen, mask in zip(observations.copy(), masks, strict=True):
        seen[rng.integers(len(seen), size=60)] = rng.integers(-128, 128, size=60)
        try:
            (action,) = champion.act(seen[None], mask[None])
        except pigpen.InputError:
            continue
        assert mask[action]
        answered += 1
    assert answered
