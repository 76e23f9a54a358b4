"""The loops over many games, written once and compiled for each game.

Each module here holds templates: plain functions that call a game's kernels through the names in
`placeholders.py`. `Loops` and `EncodingLoops` make copies of them in which those names are the real
kernels, so that Numba can inline the rules. A copy is compiled when it is first called.

No loop checks its bounds, so its caller must. A *turn* is one seat that acts in one game, and a
list of turns is ordered by game and then by seat.

Numba takes most of a microsecond longer to accept a named tuple from Python than a plain one. So
the loops that Python calls most often take plain tuples, and begin by naming their fields.
"""

from collections.abc import Callable
from importlib import import_module

from pigpen.core.jit import specialise
from pigpen.envs.batch.loops import (
    all_seats,
    learner,
    observing,
    one_game,
    playing,
    skipping,
    starting,
)
from pigpen.envs.batch.loops.placeholders import EncodingKernels
from pigpen.envs.kernels import Kernels

__all__ = ["EncodingKernels", "EncodingLoops", "Loops"]


class Loops:
    """The loops that play one game. Its spec holds them.

    Args:
        name: The game's name, which goes into the names of the compiled functions.
        kernels: The module with the game's kernels.
    """

    def __init__(self, name: str, kernels: Kernels) -> None:
        self.name = name
        self.kernels = kernels
        self.start = specialise(starting.start, name, rules=kernels)
        self.start_varied = specialise(starting.start_varied, name, rules=kernels)
        self.list_turns = specialise(playing.list_turns, name, rules=kernels)
        self.submit = specialise(playing.submit, name, rules=kernels)
        self.advance = specialise(playing.advance, name, rules=kernels)
        self.win_shares = specialise(playing.win_shares, name, rules=kernels)
        self.report_learner = specialise(learner.report_learner, name, rules=kernels)
        self.allowed_one = specialise(one_game.allowed_one, name, rules=kernels)
        self.move_one = specialise(one_game.move_one, name, rules=kernels)
        choosing = specialise(skipping.seats_with_a_choice, name, rules=kernels)
        for_skipping = {"rules": kernels, "seats_with_a_choice": choosing}
        self.seats_to_ask = specialise(skipping.seats_to_ask, name, **for_skipping)
        self.play_to_a_choice = specialise(skipping.play_to_a_choice, name, **for_skipping)
        self.list_asked = specialise(skipping.list_asked, name, asked=self.seats_to_ask)
        self._play_on: dict[str, Callable[..., int]] = {}

    def play_on(self, cpus: str) -> Callable[..., int]:
        """The loop `playing.play_on`, for the built-in CPUs in the module of that name."""
        if cpus not in self._play_on:
            self._play_on[cpus] = specialise(
                playing.play_on,
                _name_with_cpus(self.name, cpus),
                rules=self.kernels,
                cpus=import_module(cpus),
            )
        return self._play_on[cpus]


class EncodingLoops:
    """The loops that also observe a game, or take actions, in one encoding."""

    def __init__(self, name: str, game_loops: Loops, encoding: EncodingKernels) -> None:
        self.name = name
        self._game_loops = game_loops
        rules = game_loops.kernels
        kernels = {"rules": rules, **encoding._asdict()}
        self.observe_turns = specialise(observing.observe_turns, name, **kernels)
        self.observe_from_cards = specialise(observing.observe_from_cards, name, **kernels)
        self.observe_one = specialise(one_game.observe_one, name, **kernels)
        self.step_all = specialise(
            all_seats.step_all, name, asked=rules.acting, play=rules.step, **kernels
        )
        self.step_all_skipping = specialise(
            all_seats.step_all,
            f"{name}_skipping",
            asked=game_loops.seats_to_ask,
            play=game_loops.play_to_a_choice,
            **kernels,
        )
        self.submit_learner = specialise(learner.submit_learner, name, **kernels)
        self.observe_learner = specialise(learner.observe_learner, name, **kernels)
        self._step_learner: dict[str, Callable[..., int]] = {}

    def step_learner(self, cpus: str) -> Callable[..., int]:
        """The loop `learner.step_learner`, for the built-in CPUs in the module of that name."""
        if cpus not in self._step_learner:
            self._step_learner[cpus] = specialise(
                learner.step_learner,
                _name_with_cpus(self.name, cpus),
                submit_learner=self.submit_learner,
                play_on=self._game_loops.play_on(cpus),
                report_learner=self._game_loops.report_learner,
                observe_learner=self.observe_learner,
            )
        return self._step_learner[cpus]


def _name_with_cpus(name: str, cpus: str) -> str:
    return f"{name}_{cpus.replace('.', '_')}"
