"""A batch that skips forced turns plays the games of one that does not."""

import copy
from collections import defaultdict

import numpy as np
import pytest

import pigpen
from pigpen import InputError
from tests.envs.helpers import pick_all, plain

GAMES = 3
TABLES = [
    ("buta", {"ranks": 4, "reward": "cards", "max_turns": 24, "vary": {"players": [2, 3]}}),
    ("pig", {"players": 4, "word": "P", "max_cycles": 30}),
]
at_each_table = pytest.mark.parametrize(("game", "options"), TABLES, ids=["buta", "pig"])


def history(batch, games_each=6):
    """For each game, its choices and endings in order, and each seat's rewards between choices."""
    events, listed_forced = defaultdict(list), []
    step, finished = batch.reset(seed=0), np.zeros(GAMES, int)
    paid, is_new = np.zeros((GAMES, batch.players)), np.ones(GAMES, bool)
    terminated, truncated = np.zeros((2, GAMES, batch.players), int)

    def note(row, what):
        outcome = paid[row].round(4).tolist(), terminated[row].tolist(), truncated[row].tolist()
        events[row, finished[row]].append((what, *outcome))

    while finished.min() < games_each:
        assert set(step.games) == set(range(GAMES))
        for row, seat, observation, mask in zip(*step[:4], strict=True):
            if mask.sum() > 1:
                note(row, (seat, observation.tolist()))
            else:
                listed_forced.append(is_new[row])
        step = batch.step(pick_all(step.observations, step.masks))
        paid += step.rewards
        terminated += step.terminated
        truncated += step.truncated
        for row in np.flatnonzero(step.done):
            note(row, "done")
            paid[row] = terminated[row] = truncated[row] = 0
        finished += step.done
        is_new = step.done
    return {key: notes for key, notes in events.items() if key[1] < games_each}, listed_forced


@at_each_table
def test_the_choices_rewards_and_endings_are_the_same(game, options):
    expected, forced = history(pigpen.make_batch(game, GAMES, **options))
    found, still_forced = history(pigpen.make_batch(game, GAMES, skip_forced=True, **options))
    assert found == expected
    assert not all(forced)
    assert all(still_forced), "only a game's first turn may be forced"
    for ending in (-2, -1):  # Some games were terminated, and some truncated.
        assert any(any(notes[-1][ending]) for notes in found.values())


def test_a_table_without_choices_takes_one_step_a_game():
    batch = pigpen.make_batch("buta", GAMES, preset="standard", skip_forced=True)
    step = batch.reset(seed=0)
    for _ in range(3):
        step = batch.step(step.masks.argmax(axis=1))
        assert step.done.all()
        assert step.terminated.all()
        assert step.games.tolist() == [0, 1, 2]


def test_no_turn_is_skipped_with_the_memory_level_recent():
    batch = pigpen.make_batch("buta", GAMES, memory="recent", skip_forced=True)
    batch.step(batch.reset(seed=0).masks.argmax(axis=1))
    assert not batch.skips_forced
    assert batch.engine.states["clock"].tolist() == [1, 1, 1]


@at_each_table
def test_every_method_speaks_of_the_listed_turns(game, options):
    batch = pigpen.make_batch(game, GAMES, skip_forced=True, strict=True, **options)
    agent, step = pigpen.load_agent("random", game), batch.reset(seed=0)
    for _ in range(40):
        assert plain(batch.observe()[:4]) == plain(step[:4])
        assert len(batch.real_actions()) == len(step.seats)
        step = batch.step(agent.act_in(batch))


class Diarist:
    """Writes down every observation of each row, and notes what it had seen at each choice."""

    memory = "table"

    def __init__(self):
        self.seen, self.at_choices = defaultdict(list), defaultdict(list)

    def reset(self, rows):
        for row in rows:
            self.seen[row] = []

    def act(self, observations, masks):
        for row in np.flatnonzero(masks.any(axis=1)):
            self.seen[row].append(observations[row].tobytes())
            if masks[row].sum() > 1:
                self.at_choices[row].append(tuple(self.seen[row]))
        return masks.argmax(axis=1)


@at_each_table
def test_an_agent_that_remembers_sees_the_skipped_turns_too(game, options):
    diaries = []
    for skip_forced, steps in (False, 200), (True, 50):
        batch = pigpen.make_batch(game, GAMES, skip_forced=skip_forced, **options)
        diarist = Diarist()
        agent, step = pigpen.load_agent(diarist, game), batch.reset(seed=0)
        for _ in range(steps):
            assert len(agent.act_in(batch)) == len(step.seats)
            step = batch.step(pick_all(step.observations, step.masks))  # not what it chose
        diaries.append(diarist.at_choices)
    every_turn, skipping = diaries
    assert len(skipping) > GAMES
    for row, diary in skipping.items():
        assert diary == every_turn[row][: len(diary)]


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_an_agent_that_has_missed_a_step_is_refused(game):
    batch = pigpen.make_batch(game, GAMES, skip_forced=True)
    agent = pigpen.load_agent(Diarist(), game)
    batch.reset(seed=0)
    for _ in range(5):
        step = batch.step(agent.act_in(batch))
        ahead, left_behind = copy.deepcopy((batch, agent))
        ahead.step(pick_all(step.observations, step.masks))
        with pytest.raises(InputError, match="has missed some"):
            left_behind.act_in(ahead)
