"""The kernels of a variant of Buta no Shippo: the game's own, with a house rule's hooks in them.

A variant's state is that of Buta no Shippo with more fields, so the game's kernels run on it as
they are. Its observation is the house rule's fields, followed by that of Buta no Shippo.
"""

from collections.abc import Callable
from types import ModuleType
from typing import cast

import numpy as np

from pigpen.core.jit import State, kernel
from pigpen.core.jit.bits import each
from pigpen.envs.buta import kernels as buta
from pigpen.envs.kernels import RecentKernels
from pigpen.games.buta import rules
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.state import RUNNING, TERMINATED, all_seats, seats_from

Score = Callable[[State, int], int]
AfterTurn = Callable[[State], None]


@kernel
def _compare(game: State, seat: int) -> rules.Standing:
    """The seat's standing, in which a lower score is better."""
    ahead, level = 0, -1  # The loop counts the seat as level with itself.
    for other in each(all_seats(game)):
        ahead += game.scores[other] < game.scores[seat]
        level += game.scores[other] == game.scores[seat]
    return rules.Standing(ahead, level)


@kernel
def _win_share(game: State, seat: int) -> float:
    return rules.share_of_first_place(game, _compare(game, seat))


def variant_kernels(
    score: Score, highest_score: int, after_turn: AfterTurn, n_options: int, n_variables: int
) -> RecentKernels:
    """Build the module of kernels. `buta_variant` describes the hooks."""
    options_start = MAX_PLAYERS  # The scores come first.
    variables_start = options_start + n_options
    buta_start = variables_start + n_variables
    out_of_range = f"the variant's score must lie from 0 to its highest_score, {highest_score}"

    @kernel
    def checked_score(game: State, seat: int) -> int:
        points = score(game, seat)
        if not 0 <= points <= highest_score:
            raise ValueError(out_of_range)
        return points

    @kernel
    def start(game: State, seed: int) -> None:
        rules.start(game, seed)
        for index in range(n_variables):
            game.variables[index] = 0
        for seat in range(MAX_PLAYERS):
            game.scores[seat] = checked_score(game, seat) if seat < game.players else 0

    @kernel
    def step(game: State, reward: int, rewards: np.ndarray) -> None:
        rules.step(game)
        after_turn(game)
        if game.status != RUNNING:
            game.acting = 0  # The hook may have given a turn after the last one.
        for seat in each(all_seats(game)):
            points = checked_score(game, seat)
            if reward == buta.BY_CARDS:
                rewards[seat] += (game.scores[seat] - points) / buta.REWARD_UNIT
            game.scores[seat] = points
        if reward != buta.BY_CARDS and game.status == TERMINATED:
            for seat in each(all_seats(game)):
                rewards[seat] += buta.final_reward(game, reward, _compare(game, seat))

    @kernel
    def observe(game: State, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
        for other in range(MAX_PLAYERS):
            place = seats_from(game, seat, other) if other < game.players else other
            out[place] = game.scores[other]
        for index in range(n_options):
            out[options_start + index] = game.house_options[index]
        for index in range(n_variables):
            out[variables_start + index] = game.variables[index]
        buta.observe(game, seat, out[buta_start:], mask)

    @kernel
    def observe_recent(game: State, seat: int, out: np.ndarray) -> None:
        buta.observe_recent(game, seat, out[buta_start:])

    # Numba can look names up in a module while it compiles, but not in any other object.
    kernels = ModuleType("buta_variant_kernels")
    vars(kernels).update(
        ACTIONS=buta.ACTIONS,
        FALLBACK=buta.FALLBACK,
        acting=buta.acting,
        allowed=buta.allowed,
        fetch=buta.fetch,
        legal=buta.legal,
        start=start,
        step=step,
        observe=observe,
        observe_recent=observe_recent,
        win_share=_win_share,
    )
    return cast(RecentKernels, kernels)
