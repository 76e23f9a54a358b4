"""The built-in CPUs for Buta no Shippo."""

from functools import partial

import numpy as np
from pydantic import Field

from pigpen.agents.agent import Agent
from pigpen.agents.built_in import BuiltIn, by_rule, champions, random_cpu
from pigpen.agents.buta import policies
from pigpen.agents.buta.dial import DIAL
from pigpen.agents.cpu import Cpu
from pigpen.agents.level import level_cpu
from pigpen.core.validation import Count, Settings
from pigpen.envs.batch.policies import Rule
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.encodings import get_encoding
from pigpen.envs.layout import RECENT
from pigpen.envs.spec import GameSpec
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.limits import why_unsolvable

_rule = partial(Rule, policies.__name__)


class _SimpleCpu(Cpu):
    """It also plays variants, whose observations have a house rule's fields before `hand`."""

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        usual_fields = np.ascontiguousarray(observations[:, self.game.layout.starts.hand :])
        return super().action_weights(usual_fields, masks)


class SearchOptions(Settings):
    simulations: Count = Field(
        200,
        ge=1,
        le=100_000,
        description="How many positions it adds to its tree for each move. Each takes at most one "
        "call of the model, so use few in a benchmark.",
    )
    model: str = Field(
        "champion",
        description="The exported CPU that guides it. That needs the output `value`, from training "
        "with the reward `win` or `place`, and may have neither a state nor memory `recent`.",
    )


def _search(
    name: str, game: GameSpec, seed: int | None, options: SearchOptions, model: Agent
) -> Agent:
    from pigpen.agents.buta.search import Search  # Importing it late keeps listing the CPUs quick.

    return Search(name, game, seed, model, options.simulations)


class PerfectOptions(Settings):
    keep: str | None = Field(
        None,
        min_length=1,
        description="A folder from `pigpen solve --keep`, from which to read the solution. A deck "
        "of four suits and more than eight ranks needs one.",
    )


def _perfect(name: str, game: GameSpec, seed: int | None, options: PerfectOptions) -> Agent:
    from pigpen.agents.buta.perfect import Perfect  # Importing it late keeps listing CPUs quick.

    return Perfect(name, game, seed, options.keep)


def _champion(name: str, game: GameSpec, seed: int | None, file: str) -> Agent:
    from pigpen.agents.buta.champions import load_champion  # onnxruntime is slow to import.

    return load_champion(name, file, seed)


def _memory_gru(name: str, game: GameSpec, seed: int | None) -> Agent:
    from pigpen.agents.buta.memory_gru import MemoryGru  # onnxruntime is slow to import.

    return MemoryGru(name, seed)


def _why_not_by_suits(table: ButaRules) -> str | None:
    return get_encoding(BUTA, "suits", RECENT).why_not(table)


# These are also the CPUs of a variant, which names them as its part `cpus`.
SIMPLE_CPUS = {
    "flip": by_rule("Always flips.", _rule(policies.ALWAYS_FLIP), kind=_SimpleCpu),
    "random": random_cpu(_rule(policies.RANDOM)),
    "safe": by_rule(
        "Sheds a safe card whenever it has one.",
        _rule(policies.SAFE),
        details="It plays a joker, or else a card that does not match, or else it flips. Among "
        "such cards it picks at random.",
        kind=_SimpleCpu,
    ),
    "tips": by_rule(
        "Sheds the safe card that is likeliest to trap a flip.",
        _rule(policies.TIPS),
        "seen",
        details="It plays as `safe` does, but picks the card that most of the tail would match. It "
        "needs memory `seen`.",
        kind=_SimpleCpu,
    ),
}

CPUS = {
    **SIMPLE_CPUS,
    **champions(strongest="champion.onnx", frozen=3, load=_champion),
    "level": level_cpu(
        DIAL,
        "The lower its strength, the more often it just sheds a safe card, checks only the suit, "
        "or flips without looking at its hand.",
    ),
    "search": BuiltIn(
        "Looks ahead from the champion's hunches, and remembers every card.",
        _search,
        SearchOptions,
        agent_options=("model",),
        slow=True,
        details="It runs a tree search with a model's moves and values, at any table.",
    ),
    "perfect": BuiltIn(
        "Plays the exact solution, with two players and a small deck.",
        _perfect,
        PerfectOptions,
        why_not=why_unsolvable,
        details="Without `keep` it solves a table when it first meets it, once in each process.",
    ),
    "memory-gru": BuiltIn(
        "Learnt to count the suits from memory.",
        _memory_gru,
        why_not=_why_not_by_suits,
        details="It is a recurrent network with memory `recent`, and the baseline of the memory "
        "benchmark. It sits only where just suits match and there are no jokers.",
    ),
}
