import copy
import csv
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch

import pigpen
from pigpen import InputError
from pigpen.arena.suites import get_suite
from pigpen.envs import registry
from pigpen.envs.batch.engine import initial_states
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS, members
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.states import observe_movers, rebuild
from pigpen.train.algos.buta_td.algorithm import TdSelfPlay
from pigpen.train.algos.buta_td.learner import Learner
from pigpen.train.algos.buta_td.network import (
    TALLIES,
    VS_BEST,
    VS_SAFE,
    TallyNetwork,
    kind_of_table,
    scales,
    shares,
)
from pigpen.train.algos.buta_td.policy import FLIP_BOOST, LookAheadPolicy
from pigpen.train.algos.buta_td.self_play import COUNTS, safe_weight
from pigpen.train.algos.buta_td.settings import TdSettings
from pigpen.train.algos.buta_td.sparse_copy import SparseCopy
from pigpen.train.algos.buta_td.successors import LookAhead
from pigpen.train.algos.workers import ALONE
from pigpen.train.loop import train_run
from pigpen.train.recipes.loading import load_recipe
from pigpen.train.runs.starting import resume_run, start_run
from pigpen.train.studies.exploiters import plan_exploiters
from tests.train.ranks import on_each_rank
from tests.train.runs import flags, same_weights

pytestmark = pytest.mark.usefixtures("quick_runs")

TINY = {
    "steps": 8192,
    "checkpoint_steps": 2048,
    "td.n_envs": 1024,
    "vary": {"players": [2, 3], "match": ["suit", "suit_or_rank"]},
    "td.n_steps": 2,
    "td.widths": [8],
    "td.small_decks": [],
}


def tiny_run(folder, **changes):
    return start_run(load_recipe("buta-selfplay", TINY | changes), folder, TINY | changes)


def trained(run, watch=lambda row: None):
    """Without the export, which takes longer than such a run does."""
    with mock.patch("pigpen.train.loop.export_run"):
        train_run(run, watch)
    return run


def positions(**rules):
    """From the first turn to the last, as `safe` plays them."""
    batch = pigpen.make_batch("buta", 2, memory="perfect", encoding="cards", **rules)
    steps, safe = [batch.reset(0)], pigpen.load_agent("safe")
    for _ in range(300):
        steps.append(batch.step(safe.act(steps[-1].observations, steps[-1].masks)))
    return rebuild(np.concatenate([step.observations for step in steps]))


@pytest.mark.parametrize(
    "rules",
    [
        {"players": 2, "match": "suit", "jokers": 2},
        {"players": 2, "after_take": "again"},
        {"players": 2, "suits": 3, "ranks": 3},
        {"players": 3, "match": "suit", "after_take": "again"},
        {"players": 4, "jokers": 2},
        {"players": 5, "jokers": 2, "after_take": "again"},
    ],
    ids=str,
)
@pytest.mark.parametrize("other_networks", [False, True])
def test_the_exported_player_values_moves_as_training_does(rules, other_networks):
    torch.manual_seed(0)
    networks = {kind: TallyNetwork(tallies, [16]) for kind, tallies in TALLIES.items()}
    weights, odds = [0.1, 0.7, 0.4, 1.0], [0.01, 0.02, 0.03, 0.04]
    settings = TdSettings.parse({"safe_weight": weights, "flip_odds": odds})
    games, size = positions(**rules), rules["players"] - 2
    kind = kind_of_table(games["players"], games["match_rank"])[0]
    if not other_networks:
        networks = {kind: networks[kind]}
    sparse = SparseCopy(networks[kind])
    sparse.refresh()
    moves = LookAhead(games).value_moves(sparse.network)
    with torch.no_grad():
        observations = torch.as_tensor(observe_movers(games)[0]).float()
        logits, values, chances = (
            part.numpy() for part in LookAheadPolicy(networks, settings)(observations)
        )

    assert (np.bitwise_count(games["tail"]) == 1).any()
    assert moves.values[moves.flips, VS_BEST].sum(axis=1) == pytest.approx(1, abs=1e-5)
    for index, (first, flip) in enumerate(zip(moves.starts, moves.flips, strict=True)):
        own, groups = moves.values[first : flip + 1, :, 0], moves.members[first : flip + 1]
        scores = own[:, VS_BEST] + weights[size] * own[:, VS_SAFE]
        gaps = scores - scores.max()
        wanted = gaps / settings.temperature - np.log(np.bitwise_count(groups), dtype=float)
        boost = FLIP_BOOST if games["jokers"][index] or games["again"][index] else 1
        floor = gaps[-1] * (rules["players"] - 1) / (boost * settings.flip_temperature[size])
        floor += np.log(boost * odds[size])
        wanted[-1] = max(wanted[-1], floor)
        for group, logit in zip(groups, wanted, strict=True):
            assert np.abs(logits[index, members(group)] - logit).max() < 0.01
        for group, wanted_chances in zip(groups, moves.values[first:, VS_BEST], strict=False):
            assert np.abs(chances[index, members(group)] - wanted_chances).max() < 1e-5
        assert sum(groups) == games["hands"][index, 0] | 1 << FLIP
        assert values[index] == pytest.approx(
            own[:, VS_BEST].max() - 1 / rules["players"], abs=1e-5
        )


@pytest.mark.parametrize(("widths", "players"), [([16], 2), ([130, 70, 8], 3)], ids=str)
def test_the_sparse_pass_gives_the_gradients_of_torch(widths, players):
    torch.manual_seed(0)
    rng, games = np.random.default_rng(0), initial_states(BUTA, [BUTA.rules(players=players)] * 200)
    network, seated = TallyNetwork(5, widths), (torch.arange(5) < players).float()
    tallies = rng.integers(-CARDS, CARDS + 1, (200, 5), np.int8) * (rng.random((200, 5)) < 0.7)
    targets = rng.random((200, 2, 5), np.float32)

    logits = network(torch.stack(scales(torch.as_tensor(tallies).float()), dim=2).flatten(1))
    errors = torch.cat(shares(logits.detach().T, seated[:, None])).T - torch.as_tensor(
        targets
    ).flatten(1)
    weights = torch.cat([seated, safe_weight(players) * seated])
    wanted = torch.autograd.grad(logits, list(network.parameters()), errors * weights / 200)

    for parameter in network.parameters():
        parameter.grad = torch.ones_like(parameter)
    learner = Learner(network, games, 200, TdSettings.parse({"n_steps": 2}))
    learner.rollout.positions[:] = tallies // 2, tallies
    learner.rollout.targets[:] = targets
    learner.backward(0)  # Nothing of an earlier minibatch may be left over.
    squared_error = learner.backward(1)
    assert squared_error == pytest.approx(float(errors[:, 0].square().mean()), rel=1e-4)
    for parameter, gradient in zip(network.parameters(), wanted, strict=True):
        assert (parameter.grad - gradient).norm() < 1e-4 * gradient.norm()


@pytest.mark.parametrize(("late_starts", "safe_games", "late"), [(0, 0, 0), (1, 0, 1), (1, 1, 0)])
def test_a_late_start_is_a_real_position_of_the_second_half(late_starts, safe_games, late):
    changes = {"td.late_starts": late_starts, "td.safe_games": safe_games, "td.n_steps": 4}
    changes |= {"table.max_turns": 4}
    recipe = load_recipe("buta-quick", TINY | {"vary": {}} | changes)
    algorithm = TdSelfPlay(recipe, recipe.make_network())
    games = algorithm.learners[0].games
    first_games = games.copy()
    algorithm.update(0, np.random.default_rng(0))
    assert (games["seed"] != first_games["seed"]).all()
    assert not first_games["clock"].any()
    # Most games have just been dealt again. The others are those whose first game ended early.
    for dealt in first_games, games[games["clock"] == 0]:
        assert set(np.bitwise_count(dealt["tail"])) == (set(range(2, 27)) if late else {52})
    assert len(rebuild(observe_movers(games)[0])) == 1024


def after_updates(recipe, network, workers, snapshot=None):
    """The weights, the steps and the report of two updates, with the same draws on every worker."""
    algorithm = TdSelfPlay(recipe, copy.deepcopy(network), workers)
    if snapshot:
        algorithm.restore_learning(snapshot)
    steps = [algorithm.update(0, np.random.default_rng(seed)) for seed in range(2)]
    weights = torch.nn.utils.parameters_to_vector(algorithm.network.parameters()).detach()
    return weights, steps, algorithm.report()


# With four games, each kind of table has fewer than there are workers.
@pytest.mark.parametrize(("size", "n_envs"), [(2, 301), (3, 4)])
def test_workers_learn_what_one_does_from_its_optimisers(size, n_envs):
    torch.manual_seed(0)
    recipe = load_recipe(
        "buta-selfplay", TINY | {"td.n_envs": n_envs, "table.max_turns": 6, "td.n_steps": 3}
    )
    earlier = TdSelfPlay(recipe, recipe.make_network())
    earlier.update(0, np.random.default_rng(0))
    network, snapshot = earlier.network, earlier.snapshot()
    weights, steps, report = after_updates(recipe, network, ALONE, snapshot)
    assert (weights - after_updates(recipe, network, ALONE)[0]).abs().max() > 1e-3

    results = on_each_rank(lambda workers: after_updates(recipe, network, workers, snapshot), size)
    for their_weights, their_steps, their_report in results:
        assert torch.equal(their_weights, results[0][0])
        assert (their_weights - weights).abs().max() < 1e-4
        assert their_steps == steps == [3 * n_envs] * 2
        assert their_report == pytest.approx(report, rel=1e-4)


def test_training_covers_every_value_of_its_tallies():
    torch.manual_seed(0)
    recipe = load_recipe("buta-quick", {"td.n_envs": 64, "td.n_steps": 8})
    (learner,) = TdSelfPlay(recipe, recipe.make_network()).learners
    learner.play(np.zeros(COUNTS))
    learner.network.hidden[0].weight.data.normal_(std=0.1)
    inputs = scales(torch.as_tensor(learner.rollout.positions[-1]).float())
    logits = learner.network(torch.stack(inputs, dim=2).flatten(1)).detach()
    errors = logits[:, :2].softmax(1)[:, 0].numpy() - learner.rollout.targets[-1, :, VS_BEST, 0]
    assert learner.backward(7) == pytest.approx(np.mean(errors**2), rel=1e-4)


class Unexported:
    """A player as an agent, since exporting takes longer than these runs do."""

    name, memory, stateful = "player", "perfect", False

    def __init__(self, player):
        self.player = player

    @torch.no_grad()
    def probabilities(self, observations, masks):
        logits = self.player(torch.as_tensor(observations).float())[0]
        return logits.masked_fill(torch.as_tensor(masks == 0), -1e9).softmax(1).numpy()


def test_self_play_alone_comes_close_to_perfect_play_on_a_small_deck():
    changes = TINY | {"table.suits": 2, "table.ranks": 4, "td.widths": [32], "td.safe_weight": 0}
    changes |= {"td.n_envs": 512, "td.n_steps": 4, "vary": {}}
    recipe = load_recipe("buta-selfplay-small", changes | {"td.learning_rate": 0.02})
    torch.manual_seed(0)
    algorithm, rng = TdSelfPlay(recipe, recipe.make_network()), np.random.default_rng(0)

    def exploitability():
        response = best_response(recipe.tables()[0], Unexported(recipe.player(algorithm.network)))
        return np.mean(response.win_rates) - 0.5

    assert exploitability() > 0.1
    for update in range(80):
        algorithm.update(update * recipe.steps // 80, rng)
    assert exploitability() < 0.06


def test_a_resumed_run_ends_as_an_unbroken_one_does(tmp_path):
    def interrupt(row):
        if row["steps"] > 4096:
            raise KeyboardInterrupt

    unbroken, broken = trained(tiny_run(tmp_path / "a")), tiny_run(tmp_path / "b")
    with pytest.raises(KeyboardInterrupt):
        trained(broken, interrupt)
    assert broken.checkpoint()["steps"] == 4096
    assert same_weights(unbroken, trained(resume_run("buta-selfplay", broken.path, {})))


def test_a_run_starts_only_from_weights_that_fit(tmp_path):
    source = trained(tiny_run(tmp_path / "a"))
    later = trained(
        tiny_run(tmp_path / "b", start_from=str(source.path), **{"td.learning_rate": 1e-9})
    )
    for name, weights in source.checkpoint()["network"].items():
        assert torch.allclose(later.checkpoint()["network"][name], weights, atol=1e-6)
    for change in {"td.widths": [9]}, {"table.players": 2}:
        with pytest.raises(InputError, match="cannot start from"):
            tiny_run(tmp_path / "c", start_from=str(source.path), **change)
    table = BUTA.rules.parse({"players": 2})
    assert list(plan_exploiters(pigpen.load_agent("safe"), table, {}, source)) == ["scratch"]


def test_the_command_goes_from_nothing_to_a_file_that_plays_every_table(
    pigpen_command, tmp_path, monkeypatch
):
    monkeypatch.setattr("pigpen.cli.train._GAMES_AFTERWARDS", 20)
    changes = TINY | {"table.ranks": 3, "table.players": 2, "table.max_turns": 12, "steps": 16384}
    changes |= {"vary": {}}
    folder = tmp_path / "run"
    status, out, err = pigpen_command("train", "buta-selfplay", "--out", folder, *flags(changes))
    assert (status, "16,384 of 16,384" in err, "95% interval" in out) == (0, True, True)
    assert load_recipe(folder) == load_recipe("buta-selfplay", changes)
    with (folder / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    for column in "win_rate/safe", "truncated":
        # A cell is blank where no such game has ended since the row before.
        assert 0 < np.mean([float(row[column]) for row in rows if row[column]]) < 1
    agent = pigpen.load_agent(folder)
    assert agent.has_win_chances
    observations, masks = observe_movers(positions(players=5, jokers=2))
    assert agent.probabilities(observations, masks).sum(axis=1) == pytest.approx(1)


def test_the_champions_recipe_covers_every_table_with_a_hand():
    tables = set(load_recipe("buta-selfplay").tables())
    assert sum((table.suits, table.ranks) == (4, 13) for table in tables) == 32
    assert set(get_suite("buta-memory-v1").tables) <= {
        table.changed({"max_turns": 300}) for table in tables
    }


@pytest.mark.parametrize(
    ("recipe", "changes", "cause"),
    [
        ("buta-selfplay", {"ppo.n_envs": 8}, "'td' has no use for ppo"),
        ("buta-selfplay", {"opponents": "tips"}, "'td' has no use for opponents"),
        ("buta-selfplay", {"memory": "seen"}, "needs game='buta', memory='perfect'"),
        ("buta-selfplay", {"td.widths": []}, "td.widths"),
        ("buta-selfplay", {"td.flip_odds": [0.1, 0.2]}, "td.flip_odds.* 4"),
        ("buta-selfplay", {"td.safe_weight": -1}, "td.safe_weight"),
        ("buta-duel", {"td.gamma": 0.9}, "'ppo' has no use for td"),
        ("pig-4p", {"algorithm": "td"}, "'td' is for the game 'buta'; for 'pig' choose from ppo"),
        ("buta-duel", {"algorithm": "dqn"}, "unknown algorithm"),
    ],
)
def test_keys_that_do_not_fit_the_algorithm_are_refused(recipe, changes, cause):
    with pytest.raises(InputError, match=cause):
        load_recipe(recipe, changes)


class MoreRules(BUTA.rules):
    heavy_card: int = 0


MORE = replace(BUTA, name="more", rules=MoreRules)


def test_a_rule_option_that_it_does_not_know_is_refused(monkeypatch):
    registration = replace(
        registry.registration_of(BUTA), id=MORE.id, spec=registry.Part(f"{__name__}:MORE")
    )
    monkeypatch.setitem(registry._GAMES, MORE.name, registration)
    with pytest.raises(InputError, match=r"algorithm 'td'.*heavy_card"):
        load_recipe("buta-quick", {"game": "more"})


def test_a_rollout_too_large_for_the_memory_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"td\.n_envs × td\.n_steps"):
        tiny_run(tmp_path, **{"td.n_envs": 10**6, "td.n_steps": 10**5})
