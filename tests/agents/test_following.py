"""An agent that remembers has one state for each seat of each game, or its use is refused."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
import torch
from pettingzoo.utils.wrappers import TerminateIllegalWrapper

import pigpen
import pigpen.train
from pigpen import InputError

FLIP = 54
# Short games, in which the seats of Pig go out one after another.
TABLES = {"buta": {"players": 3, "ranks": 3, "max_turns": 30}, "pig": {"players": 4}}


class Counter:
    """Counts the turns of each row, and makes the legal move that the count points to."""

    memory = "table"

    def __init__(self):
        self.counts, self.batch_sizes = np.zeros(200, int), set()

    def reset(self, rows):
        self.counts[rows] = 0

    def act(self, observations, masks):
        self.batch_sizes.add(len(masks))
        self.counts[: len(masks)] += masks.any(axis=1)
        return [move_of(count, mask) for count, mask in zip(self.counts, masks, strict=False)]


def move_of(count, mask):
    return int(np.argmax(np.where(mask, np.sin(count * pace(len(mask))), -2)))


def pace(actions):
    return np.linspace(0.3, 2.9, actions, dtype=np.float32)


class CountingModule(torch.nn.Module):
    """The same as a recurrent model."""

    state_size, memory, encoding = 1, "table", "cards"

    def forward(self, observations, state):
        count = state + 1 + 0 * observations[:, :1]  # A file needs to use all of its inputs.
        return torch.sin(count * torch.from_numpy(pace(55))), None, count


@pytest.fixture(scope="module")
def counter_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("counter") / "counter.onnx"
    pigpen.train.export(CountingModule(), file, "buta", sample=False)
    return file


@pytest.fixture(params=["own", "exported"])
def counter(request, counter_file):
    return pigpen.load_agent(Counter if request.param == "own" else counter_file, "buta")


class Game:
    """A PettingZoo game, which knows the move that a counting agent has to make."""

    def __init__(self, seed, game="buta", **rules):
        options = TABLES[game] | rules
        self.env = pettingzoo.make("aec", f"pigpen/{game}-v1", encoding="cards", **options)
        self.reset(seed)

    def reset(self, seed):
        self.env.reset(seed=seed)
        self.turns = dict.fromkeys(self.env.agents, 0)

    def play(self, agent, turns=1):
        """Without an agent, the right moves are made unasked."""
        for seat in self.env.agent_iter(turns):
            seen, _, terminated, truncated, _ = self.env.last()
            self.turns[seat] += 1
            move = move_of(self.turns[seat], seen["action_mask"])
            move = None if terminated or truncated else move
            assert agent is None or agent.act_in(self.env) == move
            self.env.step(move)


def test_open_games_of_different_sizes_take_turns_and_begin_again(counter):
    games = [Game(seed, players=players) for seed, players in enumerate([2, 3, 2, 4])]
    for round_ in range(50):
        for game in games:
            game.play(counter)
        if round_ % 11 == 10:
            games[round_ % 4].reset(seed=0)


def test_the_seats_of_pig_keep_their_own_counts():
    agent, games = pigpen.load_agent(Counter, "pig"), [Game(0, "pig"), Game(1, "pig", pace="free")]
    games[1].play(None, 6)
    for _ in range(150):
        for game in games:
            game.play(agent)


def test_a_copy_or_pickle_goes_on_where_the_original_is(counter):
    game = Game(0)
    game.play(counter, 10)
    copies = [
        copy.deepcopy((game, counter)),
        pickle.loads(pickle.dumps((counter, game)))[::-1],
        (copy.deepcopy(game), copy.deepcopy(counter)),
        (copy.deepcopy(game), counter),
    ]
    for one_game, agent in *copies, (game, counter):
        one_game.play(agent, 12)


def test_a_game_that_is_copied_with_its_agent_is_not_played_again():
    game, agent = Game(0), pigpen.load_agent(Counter, "buta")
    game.play(agent, 10)
    agent.policy.counts += 100
    copied_game, copied_agent = copy.deepcopy((game, agent))
    copied_agent.act_in(copied_game.env)
    assert copied_agent.policy.counts[:3].sum() == 300 + 11


def test_each_turn_counts_once_however_often_the_agent_is_asked(counter):
    game = Game(0)
    for _ in range(4):
        game.play(None, 4)
        counter.act_in(game.env)
        game.play(counter, 2)


def test_one_game_after_another_uses_the_same_rows():
    agent, game = pigpen.load_agent(Counter, "buta"), Game(0)
    game.play(agent, 5)
    game.reset(seed=1)
    game.play(agent, 100)
    Game(2).play(agent, 5)
    assert agent.policy.batch_sizes == {3}


def test_act_in_leaves_the_rows_of_act_alone(counter_file):
    agent, batch = pigpen.load_agent(counter_file), pigpen.make_batch("buta", 1, encoding="cards")
    seen, masks = batch.reset(seed=0).observations, np.ones((1, 55), np.int8)
    for count in 1, 2:
        assert agent.act(seen, masks).tolist() == [move_of(count, masks[0])]
        Game(0).play(agent, 7)


def test_a_game_that_a_wrapper_has_ended_gets_none():
    env = TerminateIllegalWrapper(pettingzoo.make("aec", "pigpen/buta-v1", players=3), -1)
    env.reset(seed=0)
    env.step(0)
    cpu, answers = pigpen.load_agent("safe"), []
    for _ in env.agent_iter(9):
        answers.append(cpu.act_in(env))
        env.step(None)
    assert answers == [None] * 3
    assert cpu.act_in(env, "player_1") is None


def play_batch(agent, game, steps, **options):
    """Check every move of `act_in`, and return how many games ended."""
    batch = pigpen.make_batch(game, 4, encoding="cards", **options)
    step, counts, ended = batch.reset(seed=0), np.zeros((4, batch.players), int), 0
    for number in range(steps):
        counts[step.games, step.seats] += 1
        wanted = list(map(move_of, counts[step.games, step.seats], step.masks))
        assert agent.act_in(batch).tolist() == agent.act_in(batch).tolist() == wanted
        step = batch.step(wanted)
        counts[step.done] = 0
        ended += step.done.sum()
        if number == 5:
            batch, agent = copy.deepcopy((batch, agent))
        if number == 9:
            step, counts = batch.reset(seed=0), 0 * counts
    return ended


def test_a_batch_is_followed_through_many_games(counter):
    assert play_batch(counter, "buta", 50, ranks=3, max_turns=20, vary={"players": [2, 4]}) >= 8


def test_a_batch_of_pig_is_followed_as_seats_go_out():
    assert play_batch(pigpen.load_agent(Counter, "pig"), "pig", 150, max_cycles=120) >= 4


@pytest.mark.parametrize("encoding", ["cards", "relative"])
def test_act_in_gives_a_batch_of_any_memory_level_the_moves_of_act(encoding):
    full = pigpen.make_batch("buta", 8, encoding="cards")
    bare = pigpen.make_batch("buta", 8, encoding=encoding, memory="table", strict=True)
    asked, seated = pigpen.load_agent("tips"), pigpen.load_agent("tips")
    step, _ = full.reset(seed=0), bare.reset(seed=0)
    for _ in range(30):
        step = full.step(asked.act(step.observations, step.masks))
        bare.step(seated.act_in(bare))
    assert np.array_equal(full.state(), bare.state())


def test_a_missed_step_of_a_batch_is_refused(counter):
    batch = pigpen.make_batch("buta", 2)
    with pytest.raises(InputError, match="call reset"):
        counter.act_in(batch)
    batch.reset(seed=0)
    batch.step(counter.act_in(batch))
    batch.step([FLIP, FLIP])
    for agent in counter, counter.separate():
        with pytest.raises(InputError, match="has missed some in this batch"):
            agent.act_in(batch)
    with pytest.raises(InputError, match="leave the seat out"):
        counter.act_in(batch, "player_0")


@pytest.mark.parametrize("method", ["act", "probabilities"])
def test_the_steps_of_a_batch_are_refused_as_rows(counter, method):
    batch = pigpen.make_batch("buta", 2, encoding="cards")
    step = batch.reset(seed=0)
    getattr(counter, method)(step.observations, step.masks)
    step = batch.step([FLIP, FLIP])
    with pytest.raises(InputError, match=r"pass from seat to seat; use agent.act_in\(batch\)"):
        getattr(counter, method)(step.observations, step.masks)


def test_rows_that_are_picked_out_of_a_step_are_refused(counter):
    step = pigpen.make_batch("buta", 3, encoding="cards").reset(seed=0)
    counter.act(step.observations.copy(), step.masks)
    with pytest.raises(InputError, match="the rows fell from 3 to 2"):
        counter.act(step.observations[[0, 2]], step.masks[[0, 2]])
    counter.reset([0, 1])
    assert len(counter.act(step.observations[[0, 2]], step.masks[[0, 2]])) == 2


def test_one_agent_for_each_seat_of_a_single_game_may_take_its_steps(counter_file):
    agents = [pigpen.load_agent(counter_file) for _ in range(2)]
    batch = pigpen.make_batch("buta", 1, players=2, encoding="cards")
    step = batch.reset(seed=0)
    for turn in range(20):
        actions = agents[step.seats[0]].act(step.observations, step.masks)
        assert actions.tolist() == [move_of(turn // 2 + 1, step.masks[0])]
        step = batch.step(actions)


def test_a_batch_whose_rows_stay_put_needs_only_its_resets():
    def play(resets):
        agent = pigpen.load_agent(Counter, "pig")
        batch = pigpen.make_batch("pig", 2, players=3, max_cycles=3, encoding="cards")
        step = batch.reset(seed=0)
        for _ in range(4):
            step = batch.step(agent.act(step.observations, step.masks))
            if resets:
                agent.reset(np.flatnonzero(step.done.repeat(3)))
        return agent.policy.counts[:6].tolist()

    assert play(resets=True) == [1] * 6
    with pytest.raises(InputError, match="a new game has begun in a row that was not reset"):
        play(resets=False)


def test_reset_takes_a_mask_of_rows_too(counter):
    seen = pigpen.make_batch("buta", 3, encoding="cards").reset(seed=0).observations
    masks = np.ones((3, 55), np.int8)
    counter.act(seen, masks)
    counter.reset(np.array([False, False, True] + [False] * 197))
    assert counter.act(seen, masks).tolist() == [move_of(count, masks[0]) for count in (2, 2, 1)]


@pytest.mark.parametrize("load", [lambda own: own, partial(pigpen.load_agent, game="buta")])
def test_one_object_in_two_environments_at_once_is_refused(load):
    opponent = load(Counter())
    first, second = (gymnasium.make("pigpen/buta-v1", opponents=opponent) for _ in range(2))
    for env in first, second, first, second:
        env.reset(seed=0)
        env.step(FLIP)
    with pytest.raises(InputError, match="give each environment an object of its own"):
        first.step(FLIP)


def test_one_object_can_hold_several_seats_of_a_game():
    own = Counter()
    shared, apart = (
        pigpen.evaluate(one, "buta", other, 12, **TABLES["buta"])["win_rate"]
        for one, other in [(own, own), (Counter, Counter())]
    )
    assert shared == apart
