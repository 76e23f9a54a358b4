"""In whole games, the module sees and chooses as Python does at every turn."""

from collections import Counter

import numpy as np
import pytest

import pigpen
from pigpen.agents.level import at_strength
from pigpen.envs.match import Match
from pigpen.games.buta.rules import FLIP
from pigpen.games.pig.state import LOOK
from tests.play.web_export.helpers import (
    NETWORKS,
    action_of,
    game_of,
)


def buta_events(match, seat):
    turns = match.view(seat)["events"][:1]
    return [{key: turn[key] for key in ("type", "seat", "card")} for turn in turns]


def pig_events(match, seat):
    """Only what the seat's own view shows."""
    view = match.view(seat)
    own = {event["type"]: event for event in view["events"]}
    hands = {"canPass": view["can_pass"], "canDraw": view["can_draw"]}
    hands = hands if view["pace"] == "free" else {}
    events = []
    if view["tick"] or view["deal"]:
        cards = {"passed": own.get("pass", {}), "received": own.get("draw", {})}
        tick = {"type": "tick", "touched": "touch" in own}
        events = [tick | {key: event.get("card") for key, event in cards.items()}]
    if view["tick"]:
        return [events[0] | hands | {"noticed": view["noticed"]}]
    if end := own.get("deal_end"):
        events.append({"type": "deal_end", "loser": end["loser"], "first": end["first"]})
    if view["hand"]:
        events.append({"type": "deal", "hand": view["hand"], **hands})
    return events


def play(node, cpu, agent, rules, overrule, **sitting):
    """Let the module play every seat of one game, and compare each turn. Counts what happened.

    Where `overrule` gives an action, that is played instead of the module's. `sitting` holds
    further options of `sit`.
    """
    game, table = agent.game, agent.game.rules.parse(rules)
    match, seats = Match(game, table, 0), range(table.players)
    options = {name: value for name, value in table.options().items() if name not in table.ENDINGS}
    sitting |= {"rules": options, "seed": 0}
    handles = [node(cpu, "sit", {"seat": seat, **sitting}) for seat in seats]
    events_for, happened = pig_events if game.name == "pig" else buta_events, Counter()
    agent.reset(np.arange(table.players))
    listeners = list(seats)
    while True:
        tells = [
            [handles[one], "tell", told] for one in listeners for told in events_for(match, one)
        ]
        questions = ("observe", "probabilities", "move")
        asks = [[handles[seat], question] for seat in match.acting for question in questions]
        answers = iter(node.together(*tells, *asks)[len(tells) :])
        if match.over:
            return happened
        turns = [match.observe(seat, agent.memory) for seat in seats]
        wanted = agent.probabilities(*map(np.array, zip(*turns, strict=True)))
        moves, listeners = {}, match.playing
        for seat in match.acting:
            shown, probabilities, move = next(answers), next(answers), next(answers)
            observation, mask = turns[seat]
            assert shown == {"observation": observation.tolist(), "mask": mask.tolist()}
            assert np.abs(probabilities - wanted[seat]).max() < 1e-3
            assert wanted[seat, action_of(move, game.name)] > 0
            assert "card" not in move or move["card"] in match.view(seat)["hand"]
            instead = overrule(match, seat)
            moves[seat] = action_of(move, game.name) if instead is None else instead
            happened += Counter({"forced": int(mask.sum() == 1), "127": int(127 in observation)})
        match.step(moves)
        for event in match.view(None)["events"]:
            void = event["type"] == "deal_end" and event["loser"] is None
            happened += Counter({event["type"]: 1, "out": event.get("out", 0), "void": void})


def flip_often(match, seat):
    """Random networks would play from the hand for hundreds of turns."""
    return None if match.states["clock"][0] % 2 else FLIP


def sort_often(match, seat):
    """Random networks would play most deals until time is up."""
    clock, (observation, mask) = int(match.states["clock"][0]), match.observe(seat, "table")
    greedy = pigpen.load_agent("greedy", "pig", seed=13 * clock + seat)
    return greedy.act([observation], [mask])[0] if (clock + seat) % 5 else None


@pytest.mark.parametrize("name", [name for name in NETWORKS if name.startswith("buta")])
@pytest.mark.parametrize("ranks", [4, pytest.param(13, marks=pytest.mark.slow)])
def test_whole_games_of_buta_agree_with_python(node, cpu, exported, name, ranks):
    agent, happened = pigpen.load_agent(exported(name)), Counter()
    for rules in (
        {"players": 2, "match": "suit", "ranks": 5},
        {"players": 5, "jokers": 2, "after_take": "again", "ranks": ranks},
        {"players": 3, "jokers": 2, "suits": 3, "ranks": 4},
        {"players": 4, "hand": False, "jokers": 2, "suits": 2, "ranks": 6},
    ):
        happened += play(node, cpu(name), agent, rules, overrule=flip_often)
    assert {"flip", "play", "take", "joker", "forced"} <= happened.keys()


@pytest.mark.parametrize("name", ["pig-table", "pig-seen"])
def test_whole_matches_of_pig_agree_with_python(node, cpu, exported, name):
    agent, happened = pigpen.load_agent(exported(name)), Counter()
    for rules in (
        {"players": 4, "word": "ऊँट", "notice_busy": [0.125, 0.335, 0.5, 1]},
        {"players": 4, "pace": "free", "speed": [0.9, 0.8, 1, 0.995]},
    ):
        happened += play(node, cpu(name), agent, rules, overrule=sort_often)
    assert {"pass", "draw", "slide", "touch", "out", "forced"} <= happened.keys()
    assert happened["deal_end"] > happened["out"] == 4


def test_a_void_deal_and_counters_that_stop_agree_with_python(node, cpu, exported):
    def look_through_one_deal(match, seat):
        return sort_often(match, seat) if match.states["deal"][0] else LOOK

    agent, rules = pigpen.load_agent(exported("pig-seen")), {"players": 3, "time_up": "void"}
    happened = play(node, cpu("pig-seen"), agent, rules, overrule=look_through_one_deal)
    assert {"void", "127", "out"} <= happened.keys()


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("buta champion", {"players": 4, "ranks": 3}),
        pytest.param("buta champion", {"players": 4}, marks=pytest.mark.slow),
        ("buta champion-v0", {"players": 2, "ranks": 5}),
        ("pig champion", {"players": 5}),
        ("pig champion-v0", {"players": 3}),
    ],
)
def test_the_champions_play_as_in_python(node, cpu, exported, name, rules):
    agent = pigpen.load_agent(exported(name))
    overrule = sort_often if game_of(name) == "pig" else flip_often
    assert play(node, cpu(name), agent, rules, overrule).total() > 10


# Between them, these strengths use every percentage of both dials.
@pytest.mark.parametrize("strength", [0.06, 0.3, 0.55, 0.8, 0.95])
@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("buta-seen", {"players": 2, "jokers": 2, "ranks": 4}),
        ("pig-table", {"players": 3, "pace": "free"}),
    ],
)
def test_a_weakened_seat_plays_as_the_cpu_level_does(node, cpu, exported, name, rules, strength):
    agent = at_strength(pigpen.load_agent(exported(name)), strength)
    overrule = sort_often if game_of(name) == "pig" else flip_often
    assert play(node, cpu(name), agent, rules, overrule, strength=strength).total() > 10
