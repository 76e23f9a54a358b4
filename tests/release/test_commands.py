"""Every command, flag, recipe name and suite, and the keys that `--json` prints."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pigpen
import pigpen.play

from . import released

# A flag that ends in "=" takes a value.
RULES = (
    "--players= --preset= --match= --hand --no-hand --jokers= --after-take= --suits= --ranks= "
    "--max-turns= --word= --pace= --notice-looking= --notice-busy= --speed= --max-cycles="
)
ARENA = f"--game= --games= --precision= --suite= --seed= --json {RULES}"
FLAGS = {
    "": "--version",
    "play": f"--game= --cpu= --terminal --port= --no-browser --seed= --save= {RULES}",
    "train": "--out= --seed= --set= --resume",
    "export": "--out= -o= --sample --best",
    "bench": f"--vs= --compare= {ARENA}",
    "tournament": f"--out= --workers= --scheduler= {ARENA}",
    "leaderboard": "--suite= --out= --workers=",
    "sweep": "--grid= --set= --seeds= --out= --vs= --games= --workers= --scheduler= --json",
    "exploit": f"--game= --run= --out= --games= --seed= --set= --resume --json {RULES}",
    "solve": f"--agent= --json {RULES}",
    "replay": "--terminal --gif= --port= --no-browser",
    "agents": "",
    "agents add": "--name= --replace",
    "agents remove": "",
}
RECIPES = (
    "buta-4p buta-champion buta-duel buta-exploit buta-focus buta-guard buta-guard-more "
    "buta-league buta-polish buta-small pig-4p pig-champion pig-exploit pig-league"
)


@pytest.mark.parametrize("command", FLAGS)
def test_flags(run, command):
    # Flags are parsed before --help is acted on, so an unknown one is still refused.
    assert "--no-such-flag" in run(f"{command} --no-such-flag --help", status=2)
    flags = FLAGS[command].replace("=", " 1")
    assert f"pigpen {command}" in run(f"{command} {flags} --help")


def test_running_as_a_module():
    command = [sys.executable, "-m", "pigpen.cli", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    assert done.stdout.split() == ["pigpen", pigpen.__version__]


def test_recipe_names(run):
    # Only a recipe that was found can have its keys refused, and nothing is trained.
    assert "no_such_key" not in run("train no-such-recipe --set no_such_key=1", status=2)
    for name in RECIPES.split():
        assert "no_such_key" in run(f"train {name} --set no_such_key=1", status=2), name


@pytest.mark.parametrize(
    "line",
    [
        "bench safe",
        "bench tips --vs safe --vs flip --players 3 --games 60 --seed 2 --compare random",
        "bench balanced --game pig --games 200 --compare watcher --notice-busy 0.2,0.3,0.3,0.1",
        "bench perfect --players 2 --suits 2 --ranks 3 --vs tips --games 40",
        "bench flip --suite buta-v0",
        "bench greedy --suite pig-v0",
        "solve --suits 2 --ranks 3 --agent safe",
    ],
)
def test_json(run, line):
    result = json.loads(run(f"{line} --json"))
    released.assert_keys(f"keys of {line}", result)
    keys = ["format", "kind", "games", "seed", "score", "value_fraction", "exploitability"]
    if "perfect" not in line:  # It may choose otherwise among equally good moves.
        keys.append("win_rate")
    released.assert_values(line, {key: result[key] for key in keys if key in result})


def test_json_of_a_pig_tournament(run):
    line = "tournament greedy watcher balanced --game pig --players 3 --games 60 --workers 1"
    released.assert_keys("keys of a Pig tournament", json.loads(run(f"{line} --json")))


def test_json_of_exploit(run):
    tiny = "steps=128 ppo.games=8 ppo.rollout=16 ppo.minibatch=64 network.kind=mlp network.width=4"
    changes = " ".join(f"--set {change}" for change in tiny.split())
    line = f"exploit safe --players 2 --max-turns 100 --games 20 --out exploiter --json {changes}"
    released.assert_keys("keys of exploit", json.loads(run(line)))
    assert Path("exploiter/exploit.json").is_file()
    assert Path("exploiter/cpu.onnx").is_file()


def test_agent_folder(run):
    listed = run("agents").split()
    for name in ("flip", "random", "safe", "tips", "champion", "search", "perfect"):
        assert name in listed
    assert {"greedy", "watcher", "balanced"} <= set(listed)
    run("agents add cpus/buta.onnx --name duel")
    run("agents add cpus/buta.onnx --name duel --replace")
    assert pigpen.load_agent("duel", "buta").memory == "table"
    run("agents remove duel")
    assert "duel" not in run("agents").split()


def test_an_agent_named_by_module_and_attribute(run, monkeypatch):
    Path("released_policy.py").write_text("def flip(observation, mask):\n    return 54\n")
    monkeypatch.syspath_prepend(Path.cwd())
    own, built_in = (
        json.loads(run(f"bench {name} --games 200 --preset standard --json"))
        for name in ("released_policy:flip", "flip")
    )
    assert own["win_rate"] == built_in["win_rate"]


def test_terminal_play(run):
    run("play --terminal --cpu safe --players 2 --seed 5 --save game.json", typed="flip 7\nquit\n")
    assert max(pigpen.play.load_replay("game.json").moves) >= 55
