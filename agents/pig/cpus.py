"""The built-in CPUs for Pig."""

from functools import partial

from pigpen.agents.built_in import by_rule, champions, random_cpu
from pigpen.agents.pig import policies
from pigpen.envs.batch.policies import Rule

_rule = partial(Rule, policies.__name__)

_OTHERWISE = "It touches its nose as soon as it may, and looks whenever it does not sort."

CPUS = {
    "random": random_cpu(_rule(policies.RANDOM)),
    "greedy": by_rule(
        "Sorts its cards whenever it can.",
        _rule(policies.GREEDY),
        details=f"To sort is to draw, or to pass a rank of which it holds fewest. {_OTHERWISE}",
    ),
    "watcher": by_rule(
        "Always watches the faces.",
        _rule(policies.WATCHER),
        details="It never sorts, and touches its nose as soon as it may.",
    ),
    "balanced": by_rule(
        "Sorts a good hand, and otherwise watches.",
        _rule(policies.BALANCED),
        details=f"A good hand has three of a kind, or a pair on the first tick. {_OTHERWISE}",
    ),
    **champions(strongest="champion-v1.onnx"),
}
