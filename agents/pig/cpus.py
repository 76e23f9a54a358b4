"""The built-in CPUs for Pig."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from pigpen.agents.agent import Agent
from pigpen.agents.built_in import BuiltIn, by_rule, champions, random_cpu
from pigpen.agents.level import level_cpu
from pigpen.agents.pig import policies
from pigpen.agents.pig.dial import DIAL
from pigpen.core.validation import AnyCase, Settings
from pigpen.envs.batch.policies import Rule
from pigpen.envs.spec import GameSpec
from pigpen.solver.pig.limits import why_no_planner

_rule = partial(Rule, policies.__name__)

_OTHERWISE = "It touches its nose as soon as it may, and looks whenever it does not sort."


class PlannerOptions(Settings):
    against: Annotated[Literal["greedy", "balanced", "watcher", "random"], AnyCase] = Field(
        "greedy", description="The simple CPU that it expects in all the other seats."
    )


def _planner(name: str, game: GameSpec, seed: int | None, options: PlannerOptions) -> Agent:
    from pigpen.agents.pig.planner import Planner  # Importing it late keeps listing CPUs quick.

    return Planner(name, game, seed, options.against)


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
    "dreamer": by_rule(
        "Sorts its cards, but is slow to touch its nose.",
        _rule(policies.DREAMER),
        details="It plays as `greedy` does, but when it may touch, it is as likely to look.",
    ),
    **champions(strongest="champion.onnx", frozen=2),
    "level": level_cpu(
        DIAL,
        "The lower its strength, the more often it just sorts its cards, overlooks the noses, or "
        "daydreams.",
    ),
    "planner": BuiltIn(
        "Plays the best plan found against one simple CPU, with three or four players.",
        _planner,
        PlannerOptions,
        why_not=why_no_planner,
        details="The seats must pass together and have the same chances of noticing, which it "
        "rounds to whole percents. The plans of the suite `pig-exact-v0` come with Pigpen. It "
        "finds any other when it first needs it, once in each process.",
    ),
}
