"""The options of a seat, and the rule options that the module knows."""

import json

import pytest

import pigpen
from pigpen import InputError
from pigpen.envs.registry import get_game
from pigpen.play.web_export.folder import export_for_web
from tests.play.web_export.helpers import (
    NodeError,
    game_of,
)


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("buta-table", {"seat": 4}, "the seat must be a whole number from 0 to 3, not 4"),
        ("buta-table", {"players": 2}, 'unknown key "players" in the options of sit'),
        ("buta-table", {"seed": 0.5}, "the seed must be a whole number"),
        ("buta-table", {"strength": 8}, "the strength must be a number from 0 to 1, not 8"),
        ("pig-table", {"strength": "0.5"}, "the strength must be a number"),
        ("buta-table", {"rules": {"afterTake": "again"}}, "choose from .*after_take"),
        ("buta-table", {"rules": {"jokers": 1}}, "jokers must be 0 or 2, not 1"),
        ("buta-table", {"rules": {"suits": 2, "ranks": 2}}, "4 players need 8 cards"),
        ("buta-table", {"rules": []}, "the rules must be an object"),
        ("pig-table", {"rules": {"speed": 0}}, "speed must be above 0"),
        ("pig-table", {"rules": {"players": 2}}, "from 3 to 13"),
        ("pig-table", {"rules": {"word": "P1G"}}, "up to 12 letters"),
        ("pig-table", {"rules": {"speed": [1, 1]}}, "one for each of the 4 seats"),
    ],
)
def test_a_bad_option_is_refused(node, cpu, name, options, says):
    with pytest.raises(NodeError, match=f"^CpuError: .*{says}"):
        node(cpu(name), "sit", {"seat": 0} | options)


VALUES = [
    *(-1, 0, 0.001, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 13, 14, True, False, None, {}),
    *("", "PIG", "P G", "PIG\n", "a" * 13, "a" + "\u0301" * 200, "suit", "again", "free"),
    *([], [1] * 3, [1] * 4, [1, 1, 1, 0], [1, 1, 1, 2], [1, 1, 1, True], [[1]] * 4),
]


@pytest.mark.parametrize("name", ["buta-table", "pig-table"])
def test_every_value_that_python_refuses_is_refused(node, cpu, exported, name):
    table = json.loads((exported(name) / "cpu.json").read_text())["rules"]
    in_python, in_node = set(), set()
    for option in table:
        for value in VALUES:
            try:
                get_game(game_of(name)).rules.parse(table | {option: value})
            except InputError:
                in_python.add(f"{option}={value!r}")
            try:
                node(cpu(name), "sit", {"seat": 0, "rules": {option: value}})
            except NodeError as error:
                if str(error).startswith("CpuError"):
                    in_node.add(f"{option}={value!r}")
    assert 100 < len(in_python) < len(table) * len(VALUES) - 10
    assert in_python - in_node == set()


@pytest.mark.parametrize("game", ["buta", "pig"])
def test_a_table_with_a_new_option_is_not_exported(tmp_path, game):
    class HouseRules(get_game(game).rules):
        penalty: int = 0

    champion = pigpen.load_agent("champion-v0", game)
    with pytest.raises(InputError, match="the web module does not know the rule option 'penalty'"):
        export_for_web(champion, tmp_path / "site", "champion", HouseRules.parse({}))
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("name", ["buta-table", "pig-table"])
def test_a_description_with_a_new_option_is_not_loaded(node, exported, tmp_path, name):
    description = json.loads((exported(name) / "cpu.json").read_text())
    description["rules"]["penalty"] = 0
    (file := tmp_path / "cpu.json").write_text(json.dumps(description))
    with pytest.raises(NodeError, match='CpuError: unknown key "penalty" in the rules'):
        node(str(exported(name)), "loadCpu", game_of(name), {"description": str(file)})
