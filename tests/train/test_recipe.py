from typing import get_args

import numpy as np
import pytest

from pigpen import InputError
from pigpen.train.recipes.algorithms import recipe_classes
from pigpen.train.recipes.loading import built_in_recipes, load_recipe, parse_changes, parse_recipe

RECIPE = """\
game = "buta"
steps = 1000000
reward = "win"
[table]
preset = "hand"
players = 2
[network]
kind = "mlp"
"""


def saved(folder, text, name="recipe.toml", encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("name", built_in_recipes())
def test_built_in_recipes_are_sound(name):
    assert load_recipe(name).config().game.name == name.partition("-")[0]


@pytest.mark.parametrize(
    ("changes", "encoding", "kind"),
    [
        ({}, "relative", "mlp"),
        ({"game": "buta"}, "relative", "mlp"),
        ({"memory": "recent"}, "cards", "shared"),
        ({"encoding": "suits", "table": {"match": "suit"}}, "suits", "mlp"),
        ({"encoding": "Cards"}, "cards", "shared"),
        ({"network": {"kind": "Shared"}}, "cards", "shared"),
        ({"game": "buta", "encoding": "relative"}, "relative", "mlp"),
        ({"network": {"kind": "Mine:Net"}}, "relative", "Mine:Net"),
    ],
)
def test_the_encoding_and_the_network_suit_each_other(changes, encoding, kind):
    recipe = parse_recipe({"game": "buta-v1", "steps": 1} | changes)
    assert (recipe.config().encoding, recipe.network.kind) == (encoding, kind)
    assert recipe.changed({}) == recipe


def test_every_key_has_a_description():
    def undescribed(settings):
        for name, field in settings.model_fields.items():
            if not field.description:
                yield name
            for kind in field.annotation, *get_args(field.annotation):
                if hasattr(kind, "model_fields"):
                    yield from undescribed(kind)

    assert recipe_classes().keys() >= {"ppo", "mappo", "td"}
    assert [key for recipe in recipe_classes().values() for key in undescribed(recipe)] == []


def test_the_shared_network_refuses_the_relative_encoding():
    with pytest.raises(InputError, match="takes the cards encoding"):
        load_recipe("buta-duel", {"network.kind": "shared", "encoding": "relative"})


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (RECIPE, {"encoding": "utf-8-sig"}),
        (RECIPE, {"encoding": "utf-16"}),
        (RECIPE, {"name": "私の レシピ/豚 の しっぽ.toml"}),
        (RECIPE.replace("\n", "\r\n"), {}),
        (RECIPE.replace("1000000", "1e6"), {}),
        (RECIPE.replace("1000000", "1_000_000"), {}),
        (RECIPE.replace("1000000", '"1e6"'), {}),
        (RECIPE.replace('"buta"', '"Buta"').replace("mlp", "MLP").replace("win", "Win"), {}),
        (RECIPE.replace('"hand"', '"HAND"'), {}),
    ],
)
def test_recipes_as_people_save_them_give_the_same_run(tmp_path, text, how):
    plain = load_recipe(saved(tmp_path, RECIPE, "plain.toml"))
    other = load_recipe(saved(tmp_path, text, **how))
    assert other.tables() == plain.tables()
    assert other.plain() | {"table": {}} == plain.plain() | {"table": {}}


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("stepz=5", "did you mean 'steps'"),
        ("ppo.learning_rte=1", "did you mean 'learning_rate'"),
        ("table.player=3", "did you mean 'players'"),
        ("table.players=9", "from 2 to 5"),
        ("table.preset=standard", "holds no decision"),
        ("steps=1.5", "steps"),
        ("steps=true", "whole number"),
        ("ppo.gamma=nan", "ppo.gamma"),
        ("network.kind=cnn", "mlp, shared, gru or module:attribute"),
        ("network.options.width=8", "only for a kind that is module:attribute"),
        ("encoding=absolute", "cards, relative"),
        ("shaping.function=bonus.py", "must be module:attribute"),
        ("memory=total", "seen, perfect"),
        ("reward=deal", "place, win, cards"),
        ("vary.players=[]", "needs a list of values for players"),
        ("table.memory=table", "unknown option 'memory'"),
        ("opponents=perfect", "'perfect' cannot play at 2 players"),
        ("steps.more=1", "not a section"),
        ("shaping.actions.flop=1", "did you mean 'flip'"),
        ("ppo.games=8", "unknown option 'games'"),
        ("game=buta-v0", "use 'buta-v1'"),
        ("encoding=suits", "suit"),
        ("format=3", "newer than this Pigpen"),
        ("steps", "KEY=VALUE"),
    ],
)
def test_a_bad_recipe_is_refused_in_one_line(refusal, tmp_path, change, says):
    assert says in refusal("train", "buta-duel", "--out", tmp_path / "run", "--set", change)
    assert not (tmp_path / "run").exists()


def test_an_unknown_recipe_suggests_the_nearest(refusal):
    assert "did you mean 'buta-duel'" in refusal("train", "buta-dual")


@pytest.mark.parametrize(
    ("text", "encoding", "says"),
    [
        ("game = buta", "utf-8", "not valid TOML.*line 1"),
        (RECIPE + "# 豚", "shift_jis", "not UTF-8 text .line 9"),
        ("#" * 200_000, "utf-8", "larger than the limit"),
        ('game = "buta"', "utf-8", "steps is missing"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, text, encoding, says):
    with pytest.raises(InputError, match=says):
        load_recipe(saved(tmp_path, text, encoding=encoding))


def test_values_on_the_command_line_need_no_quotes():
    changes = parse_changes(["a=1e6", "b=safe", "c=[safe, my cpu.onnx]", "d = [1,2]", "e=x=y"])
    assert changes == {"a": 1e6, "b": "safe", "c": ["safe", "my cpu.onnx"], "d": [1, 2], "e": "x=y"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("games", "n_envs"),
        ("rollout", "n_steps"),
        ("minibatch", "batch_size"),
        ("entropy", "ent_coef"),
        ("final_entropy", "final_ent_coef"),
    ],
)
def test_an_old_name_in_a_file_is_migrated(tmp_path, old, new):
    path = saved(tmp_path, f"{RECIPE}[ppo]\n{old} = 4\n")
    assert getattr(load_recipe(path).ppo, new) == 4
    assert getattr(load_recipe(path, {f"ppo.{new}": 8}).ppo, new) == 8
    with pytest.raises(InputError, match=f"{old} and {new} are two names"):
        load_recipe(saved(tmp_path, f"{RECIPE}[ppo]\n{old} = 4\n{new} = 4\n"))


@pytest.mark.parametrize(
    ("head", "meaning"),
    [
        ('format = 1\ngame = "Pig"', ("cards", "shared", "void")),
        ('game = "pig-v0"', ("cards", "shared", "void")),
        ('format = 1\ngame = "pig"\nencoding = "relative"', ("relative", "mlp", "void")),
        ('format = 1\ngame = "pig-v1"', ("relative", "mlp", "smallest_sets")),
        ('game = "pig"', ("relative", "mlp", "smallest_sets")),
    ],
)
def test_format_1_keeps_its_meaning_and_no_format_gets_todays(tmp_path, head, meaning):
    recipe = load_recipe(saved(tmp_path, f"{head}\nsteps = 1"))
    assert (recipe.config().encoding, recipe.network.kind, recipe.tables()[0].time_up) == meaning
    assert recipe.plain().items() >= {"format": 2, "game": "pig-v1"}.items()


def test_numpys_numbers_are_stored_as_plain_ones():
    changes = {"table.players": np.int64(3), "vary.ranks": np.arange(4, 6), "seed": np.uint8(2)}
    plain = load_recipe("buta-duel", changes).plain()
    assert repr((plain["table"]["players"], plain["vary"], plain["seed"])) == (
        "(3, {'ranks': [4, 5]}, 2)"
    )


def test_fixing_a_rule_stops_it_from_varying():
    tables = load_recipe("buta-selfplay", {"table.players": 3}).tables()
    assert {table.players for table in tables} == {3}


@pytest.mark.parametrize("change", [{"vary.players": [2, 3]}, {"vary": {"players": [2, 3]}}])
def test_varying_a_rule_stops_it_from_being_fixed(change):
    assert [table.players for table in load_recipe("buta-4p", change).tables()] == [2, 3]


def test_a_rule_that_is_fixed_and_varied_is_refused_unless_the_recipe_is_older(tmp_path):
    text = 'game = "buta"\nsteps = 1\ntable.players = 4\nvary.players = [2, 3]\n'
    with pytest.raises(InputError, match="players is both fixed at 4 and varied"):
        load_recipe(saved(tmp_path, f"format = 2\n{text}"))
    older = load_recipe(saved(tmp_path, f'format = 1\nalgorithm = "mappo"\n{text}'))
    assert [table.players for table in older.tables()] == [2, 3]
    assert older.mappo.keep_tables


def test_an_opponent_is_found_beside_its_recipe(tmp_path):
    (tmp_path / "rival.onnx").touch()
    recipe = load_recipe(saved(tmp_path, 'opponents = ["rival.onnx", "safe"]\n' + RECIPE))
    assert recipe.opponents == [str(tmp_path / "rival.onnx"), "safe"]
