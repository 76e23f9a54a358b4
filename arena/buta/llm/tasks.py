"""The tasks. Inspect imports this module through the entry point in `pyproject.toml`.

A task's version rises when its samples, its prompts or its scores change.
"""

from inspect_ai import Task, task

from pigpen.arena.buta.exact.positions import shipped
from pigpen.arena.buta.llm.games import (
    game_regret,
    game_samples,
    game_truncated,
    game_unreadable,
    game_win,
    play_game,
)
from pigpen.arena.buta.llm.positions import (
    position_best_move,
    position_regret,
    position_samples,
    position_unreadable,
)
from pigpen.core.errors import whole_number
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.chance import MAX_SEED

DEFAULT_POSITIONS = 200
DEFAULT_DEALS = 20
DEFAULT_RANKS = 6  # This is the deck on which `memory-gru` was trained.
DEFAULT_TURNS = 100
# The CPUs play every deal before the first call, and all their decisions are held in memory.
MAX_DEALS = 2000
MAX_TURNS = 500
MAX_RANKS = 8  # A larger deck needs a solution on disk.


@task
def buta_positions(positions: int = DEFAULT_POSITIONS) -> Task:
    """Single moves in the solved positions of the suite `buta-exact-v0`, each told in full.

    Args:
        positions: How many of the suite's positions to take.
    """
    count = whole_number("positions", positions, 1, len(shipped().states))
    return Task(
        dataset=position_samples(count),
        scorer={
            "regret_points": position_regret(),
            "best_moves": position_best_move(),
            "unreadable": position_unreadable(),
        },
        fail_on_error=False,
        version=0,
    )


@task
def buta_games(
    memory: str = "recent",
    deals: int = DEFAULT_DEALS,
    ranks: int = DEFAULT_RANKS,
    max_turns: int = DEFAULT_TURNS,
    seed: int = 0,
    replays: str = "replays",
) -> Task:
    """Whole games against `perfect` on a small deck, each as one conversation.

    Args:
        memory: The memory level, which decides what each turn's message shows.
        deals: How many deals to play. The model plays both seats of each.
        ranks: The number of ranks in each of the four suits.
        max_turns: The turns of both seats together after which a game is a draw.
        seed: The seed of the deals.
        replays: The folder for the replays.
    """
    memory = BUTA.layout.memory(memory)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    return Task(
        dataset=game_samples(games_table(ranks, max_turns), deals, seed),
        solver=play_game(memory, str(replays)),
        scorer={
            "regret_points": game_regret(),
            "wins": game_win(),
            "unreadable": game_unreadable(),
            "truncated": game_truncated(),
        },
        fail_on_error=False,
        version=0,
    )


def games_table(ranks: int = DEFAULT_RANKS, max_turns: int = DEFAULT_TURNS) -> ButaRules:
    """The table of `buta_games`."""
    ranks = whole_number("ranks", ranks, 2, MAX_RANKS)
    table = ButaRules.parse({"players": 2, "match": "suit", "ranks": ranks})
    # With fewer turns than cards, every game would be a draw.
    max_turns = whole_number("max_turns", max_turns, table.deck_size, MAX_TURNS)
    return table.changed({"max_turns": max_turns})
