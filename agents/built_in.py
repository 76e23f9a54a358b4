"""How a game lists its built-in CPUs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any

from pigpen.agents.agent import Agent
from pigpen.agents.cpu import Cpu
from pigpen.core.validation import Settings
from pigpen.envs.batch.policies import ANY_MOVE, Rule
from pigpen.envs.spec import GameSpec

_ORDINALS = "first", "second", "third"


@dataclass(frozen=True)
class BuiltIn:
    """One built-in CPU. The part `cpus` of a game is a dict from lower-case names to these.

    Attributes:
        about: One short sentence, which lists of CPUs show to people.
        make: Builds the agent. It takes `(name, game, seed)`, then the parsed `options` if there
            are any, and then the agents that the `agent_options` name.
        options: The settings that may follow its name, as in `search:simulations=50`.
        agent_options: Those of the options whose values name another agent.
        slow: Whether it is quick enough for a person, but not for thousands of games.
        why_not: Takes a table, and says why the CPU cannot sit at it, or returns `None`.
        details: What the reference adds to `about`.
    """

    about: str
    make: Callable[..., Agent]
    options: type[Settings] | None = None
    agent_options: tuple[str, ...] = ()
    slow: bool = False
    why_not: Callable[[Any], str | None] = lambda _: None
    details: str = ""


def by_rule(
    about: str,
    rule: Rule,
    memory: str | None = None,
    *,
    details: str = "",
    kind: type[Cpu] = Cpu,
) -> BuiltIn:
    """Make a simple CPU, whose moves are chosen inside the kernel.

    Args:
        about: One short sentence, which lists of CPUs show to people.
        rule: The name of a module that follows `Policies`, and this CPU's number in it.
        memory: The memory level that it needs. By default it is the lowest that the game has.
        details: What the reference adds to `about`.
        kind: The class of the agent.

    Returns:
        The entry for the game's dict of CPUs.

    Example:
        >>> from pigpen.agents.built_in import by_rule
        >>> from pigpen.envs.batch.policies import Rule
        >>> by_rule("Plays perfectly.", Rule("my_games.nim.cpus", 0)).about
        'Plays perfectly.'
    """

    def make(name: str, game: GameSpec, seed: int | None) -> Agent:
        return kind(name, game, seed, policy=rule, memory=memory or game.layout.memories[0])

    return BuiltIn(about, make, details=details)


def random_cpu(rule: Rule = ANY_MOVE) -> BuiltIn:
    """The CPU `random`. Given a rule of the game's own module, it plays in the same loop."""
    return by_rule("Makes any legal move.", rule, details="Each is equally likely.")


def _from_file(name: str, game: GameSpec, seed: int | None, file: str) -> Agent:
    from pigpen.agents.exported import ExportedAgent  # onnxruntime is slow to import.

    return ExportedAgent(name, (files(f"pigpen.agents.{game.name}") / file).read_bytes(), seed)


def champions(
    strongest: str, frozen: int, load: Callable[..., Agent] = _from_file
) -> dict[str, BuiltIn]:
    """The trained CPUs. `champion` plays the file `strongest`, and `frozen` others never change.

    `load` makes the agent of a file in the game's folder of `pigpen.agents`.
    """
    cpus = {
        "champion": BuiltIn(
            "The strongest trained network that comes with Pigpen.",
            partial(load, file=strongest),
            details="A later release may replace it with a stronger one.",
        )
    }
    for number in reversed(range(frozen)):
        cpus[f"champion-v{number}"] = BuiltIn(
            f"The {_ORDINALS[number]} champion, as a fixed opponent.",
            partial(load, file=f"champion-v{number}.onnx"),
            details="It never changes, so results against it stay comparable.",
        )
    return cpus
