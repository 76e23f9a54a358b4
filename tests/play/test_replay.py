import io
import itertools
import json
import random
from dataclasses import replace

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.utils import OrderEnforcingWrapper

import pigpen
from pigpen.envs.match import Match
from pigpen.envs.registry import get_game
from pigpen.envs.replay import (
    MAX_BYTES,
    MAX_MOVES,
    count_steps,
    parse_replay,
    replay_json,
    replay_steps,
)
from pigpen.games.buta.rules import FLIP
from pigpen.games.pig.state import LOOK
from pigpen.play import load_replay, save_replay
from pigpen.play.web.rooms import LiveRoom
from tests.play.helpers import FIXTURES, RELEASED, cpu_game, play_until


@pytest.fixture
def path(tmp_path):
    return tmp_path / "replay.json"


def stored(game="buta", **changes):
    return json.loads((FIXTURES / f"{game}-1.json").read_text()) | changes


def final_view(path, seat=None):
    *_, match = replay_steps(load_replay(path))
    return match.view(seat)


def test_format_1_of_buta_still_loads():
    view = final_view(FIXTURES / "buta-1.json")
    assert (view["over"], view["turn"], view["counts"]) == (True, 29, [0, 22, 0])


def test_format_1_of_pig_still_loads():
    view = final_view(FIXTURES / "pig-1.json")
    assert (view["winners"], view["deal"], view["losses"]) == ([1, 3], 6, [2, 1, 2, 1])


@pytest.mark.parametrize("name", ["pig-person-in-the-draw", "pig-person-spared", "pig-void-deal"])
def test_a_released_replay_of_pig_ends_as_it_did_also_when_saved_again(path, name):
    recorded = json.loads((RELEASED / "recorded.json").read_text())["replays"][name]
    save_replay(load_replay(RELEASED / "replays" / f"{name}.json"), path)
    assert json.loads(path.read_text())["env_id"] == "pigpen/pig-v1"
    for file in RELEASED / "replays" / f"{name}.json", path:
        views = [match.view(None) for match in replay_steps(load_replay(file))]
        ends = [one for view in views for one in view["events"] if one["type"] == "deal_end"]
        deals = [[end["loser"], end["ticks"]] for end in ends]
        assert {"deals": deals, "winners": views[-1]["winners"]} == recorded


def test_a_new_game_at_an_old_replays_table_gives_the_person_the_ties():
    record = load_replay(RELEASED / "replays" / "pig-person-in-the-draw.json")
    cpu = pigpen.load_agent("greedy")
    room = LiveRoom(record.game, record.table, [None, cpu, cpu], seed=0)
    assert room.match.states["people_win_ties"] == 1
    assert "people_win_ties" not in replay_json(room.match.record)


@pytest.mark.parametrize(
    ("game", "rules", "deal"),
    [
        ("buta", {"match": "suit", "players": 2}, {"first": 1}),
        ("buta", {"preset": "suit_only", "hand": True, "max_turns": 99}, {}),
        ("pig", {"players": 3, "speed": [1, 1, 0.5], "people_win_ties": False}, {}),
    ],
)
def test_a_null_or_lost_value_never_gives_another_game(game, rules, deal):
    spec = get_game(game)
    record = Match(spec, spec.rules.parse(rules), 0, deal, people=[0]).record
    whole, refused = json.loads(replay_json(record)), set()
    places = [(part, key) for part in ("table", "deal") for key in whole[part] or ()]
    for (part, key), lost in itertools.product([*places, ("", "deal"), ("", "people")], [0, 1]):
        data = json.loads(replay_json(record))
        holder = data.get(part, data)
        holder[key] = None
        if lost:
            del holder[key]
        try:
            assert parse_replay(data) == record
        except pigpen.InputError:
            refused.add((key, lost))
    assert {(key, lost) for key in [*rules, *deal, "people"] for lost in (0, 1)} <= refused
    assert ("after_take", 1) not in refused


def test_numpys_numbers_are_read_and_written():
    data = stored(format=np.int64(1), people=np.array([0]), seed=np.int64(stored()["seed"]))
    data["moves"] = np.array(data["moves"], np.int8)
    data["table"] |= {"players": np.int32(3), "hand": np.True_}
    record = load_replay(FIXTURES / "buta-1.json")
    assert parse_replay(data) == record
    assert replay_json(replace(record, moves=list(data["moves"]))) == replay_json(record)


def test_a_replay_that_counted_a_words_code_points_still_ends_as_it_did(path):
    longer = pettingzoo.make("aec", "pigpen/pig-v1", word="AB", time_up="void")
    longer.reset(seed=0)
    agent = pigpen.load_agent("greedy")
    for _ in longer.agent_iter():
        longer.step(agent.act_in(longer))
    old = json.loads(replay_json(longer.record)) | {"env_id": "pigpen/pig-v0"}
    del old["table"]["time_up"], old["table"]["episode"], old["needs"]
    old["table"]["word"] = "\u1103\u116b"  # One Korean syllable, decomposed.
    path.write_text(json.dumps(old))
    assert final_view(path)["losses"] == longer.view("player_0")["losses"]


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("buta", {"jokers": 2, "after_take": "again"}),
        ("buta", {"max_turns": 9}),
        ("pig", {"word": "ぶた", "pace": "free", "speed": [0.5, 0.6, 0.7, 1]}),
    ],
)
def test_a_replay_shows_every_step_as_it_was(path, game, rules):
    views = []
    match = play_until(cpu_game(game, seed=2**63 - 1, **rules), views.append)
    save_replay(match, path)
    assert load_replay(path) == match.record
    assert [step.view(None) for step in replay_steps(match.record)] == [*views, match.view(None)]


@pytest.mark.filterwarnings("ignore:unknown reset option")
def test_a_wrapped_gymnasium_game_with_a_fixed_deal_is_saved(path):
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("pigpen/buta-v1"))
    env.reset(options={"tail": np.arange(52)[::-1], "first": np.int8(2), "other": object()})
    for _ in range(3):
        env.step(FLIP)
    save_replay(env, path)
    assert final_view(path, 0) == env.unwrapped.view()


def test_a_parallel_game_with_a_fixed_deal_is_saved(path):
    env = pettingzoo.make("parallel", "pigpen/pig-v1", players=3)
    env.reset(options={"hands": [{0, 1, 2, 13}, (14, 15, 26, 27), np.array([28, 39, 40, 41])]})
    env.step(dict.fromkeys(env.agents, LOOK))
    save_replay(env, path)
    assert final_view(path, 1) == env.view("player_1")


def test_a_game_saved_in_the_middle_of_a_tick_replays_its_whole_ticks(path):
    env = OrderEnforcingWrapper(pettingzoo.make("aec", "pigpen/pig-v1"))
    env.reset(seed=0)
    for _ in range(6):
        env.step(LOOK)
    save_replay(env, path)
    assert count_steps(load_replay(path)) == 1


def test_what_is_not_one_started_game_cannot_be_saved(path):
    with pytest.raises(pigpen.InputError, match="not a batch"):
        save_replay(pigpen.make_batch("buta", 2), path)
    with pytest.raises(pigpen.InputError, match="reset"):
        save_replay(pettingzoo.make("aec", "pigpen/buta-v1"), path)
    assert not path.exists()


def test_a_game_too_long_to_load_is_not_saved():
    record = cpu_game("buta").match.record
    record.moves += [FLIP] * (MAX_MOVES + 1)
    with pytest.raises(pigpen.InputError, match="at most 500,000 moves"):
        replay_json(record)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moves": [54, 54, 27]}, "move 3 breaks the rules: seat 2 may not play 27 (play KD)"),
        ({"moves": [76, 54, 54, 76]}, "move 4 breaks the rules: seat 0 may not play 76"),
        ({"moves": [54 + 256]}, "move 1 breaks the rules"),
        ({"moves": [-1]}, "move 1 breaks the rules"),
        ({"people": []}, "move 1 breaks the rules"),
        ({"moves": [*stored()["moves"], 54]}, "move 30 comes after the end of the game"),
        ({"moves": [54] * (MAX_MOVES + 1)}, "at most 500,000 moves"),
        ({"moves": [True]}, "moves.0 must be a valid integer"),
        ({"format": 2, "moves": "new"}, "newer than this Pigpen reads (up to 1); upgrade"),
        ({"format": None}, "no valid format version"),
        ({"env_id": "pigpen/buta-v9"}, "made for environment 'pigpen/buta-v9'"),
        ({"table": {"players": 9}}, "players must be from 2 to 5"),
        ({"seed": 4.611686018427388e18}, "seed must be a valid integer"),
        ({"table": {"players": 3, "match": None}}, "'match' is null"),
        ({"deal": {"first": None}}, "'first' is null"),
        ({"people": [3]}, "a person's seat must be a whole number from 0 to 2"),
        ({"deal": {"tail": [0, 0]}}, "repeats card 0"),
        ({"note": " " * MAX_BYTES}, "larger than the limit"),
    ],
)
def test_a_bad_replay_is_refused_with_its_cause(path, refusal, changes, message):
    path.write_text(json.dumps(stored(**changes)))
    assert message in refusal("replay", path, "--terminal")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not valid JSON"), ("[" * 99_999, "not valid JSON"), ('{"a": 1}', "not a Pigpen replay")],
    ids=["empty", "deep", "foreign"],
)
def test_other_files_are_refused(path, refusal, text, message):
    path.write_text(text)
    assert message in refusal("replay", path, "--terminal")


@pytest.mark.parametrize("number", [int, float, str])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_survives_other_programs(path, number, encoding):
    changes = {"format": number(1), "moves": [number(move) for move in stored()["moves"]]}
    text = json.dumps(stored(**changes, note="mine"), indent=4, sort_keys=True)
    path.write_text(text, encoding, newline="\r\n")
    assert load_replay(path) == load_replay(FIXTURES / "buta-1.json")


JUNK = [None, True, -1, 0, 3, 54, 127, 128, 2**64, 0.5, float("nan"), "", "7", "\x1b\n", "\ud800"]
JUNK += [[], {}, [[]], [[1], 2], [None] * 4, {"tail": 3}, {"hands": [[0] * 4] * 4}, {"first": []}]


def mutate(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
        return rng.choice(JUNK)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = mutate(value[key], rng)
    return value


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_fuzzed_replay_loads_or_is_refused_in_one_line(path, game):
    rng, refusals, tries = random.Random(0), [], 200
    for _ in range(tries):
        content = bytearray(json.dumps(mutate(stored(game), rng)).encode())
        if rng.random() < 0.15:
            content[rng.randrange(len(content))] = rng.randrange(256)
        path.write_bytes(content)
        try:
            record = load_replay(path)
        except pigpen.InputError as error:
            refusals.append(str(error))
        else:
            save_replay(record, path)
            assert load_replay(path).moves == record.moves
    assert 0 < len(refusals) < tries
    assert [message for message in refusals if not message.isprintable()] == []


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ([None, "safe", "\x1b[2J"], (None, "safe", "\\x1b[2J")),
        (["safe"], ()),
        ({"made by": "another program"}, ()),
        ([1, 2, 3], ()),
    ],
)
def test_the_agents_names_are_kept_where_they_are_names(path, given, names):
    path.write_text(json.dumps(stored(agents=given)))
    assert load_replay(path).agents == names


def test_the_hashes_of_models_are_kept_and_shown(path, pigpen_command, monkeypatch):
    champion = pigpen.load_agent("champion", "buta")
    live = cpu_game("buta", "safe", players=2)
    live.swap(1, champion)
    save_replay(live.match, path)
    assert load_replay(path).model_hashes == (None, champion.model_hash)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    shown = pigpen_command("replay", path, "--terminal").out
    assert f"player_0: safe\nplayer_1: champion (model {champion.model_hash})\n" in shown
