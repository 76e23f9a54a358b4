"""The typed dicts describe the keys that results really have."""

import re
from typing import get_args, get_type_hints, is_typeddict

import pigpen
from pigpen.arena import result_types
from pigpen.envs.registry import get_game
from tests.arena.helpers import MEMORY, shrink_suite
from tests.arena.policies import raises
from tests.jobs.in_process import jobs_in_this_process

OWN_FIGURES = {key + end for key in get_game("buta").statistics.figures for end in ("", "_ci")}


def check(value, kind):
    if is_typeddict(kind):
        hints = get_type_hints(kind)
        assert kind.__required_keys__ <= value.keys() - OWN_FIGURES <= hints.keys(), kind
        for key in value.keys() & hints.keys():
            check(value[key], hints[key])
    elif isinstance(value, list):
        for item in value:
            check(item, get_args(kind)[0])


def test_every_result_has_the_keys_of_its_type(monkeypatch, tmp_path):
    shrink_suite(monkeypatch, "buta-v1", rules=({"ranks": 3},), opponents=("safe",), deals=2)
    shrink_suite(monkeypatch, MEMORY, ranks=(2,), deals=2)
    check(pigpen.evaluate("safe", games=4, compare="flip"), result_types.BenchResult)
    methods = {"a": ["safe", "tips"]}
    check(pigpen.compare(methods, games=4), result_types.ComparisonResult)
    for suite in ("buta-v1", MEMORY, "buta-exact-v0"):
        check(pigpen.evaluate("safe", suite=suite, compare="flip"), result_types.SuiteResult)
        check(pigpen.compare(methods, suite=suite), result_types.ComparisonResult)
    with jobs_in_this_process():
        result = pigpen.tournament(["safe", "flip", raises], games=4, out=tmp_path)
    check(result, result_types.TournamentResult)


def described_keys(kind):
    """The keys that its docstring describes, and those of the types that it says it includes."""
    included = re.findall(
        r"`(\w+)`", kind.__doc__.partition("has the keys of")[2].partition(".")[0]
    )
    keys = set(re.findall(r"^ {8}(\w+): ", kind.__doc__, re.MULTILINE))
    return keys.union(*(described_keys(getattr(result_types, name)) for name in included))


def test_every_key_is_described():
    for kind in filter(is_typeddict, vars(result_types).values()):
        assert described_keys(kind) == kind.__annotations__.keys(), kind
