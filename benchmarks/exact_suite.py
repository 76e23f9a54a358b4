"""Makes the positions of `buta-exact-v0` again.

Run `python -m benchmarks.exact_suite FOLDER`. It solves the full deck into FOLDER first, unless
`pigpen solve --keep` has done so. It then plays each pairing, and draws positions from those games.
"""

import argparse
from pathlib import Path

import numpy as np

import pigpen
from pigpen.arena.buta.exact.decisions import record_games, regrets, stages
from pigpen.arena.buta.exact.positions import FILE, RULES, SolvedPositions, pack
from pigpen.core.files import write_atomically
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.suit_count.layout import rounding_error

PAIRINGS = [
    ("perfect", "perfect"),
    ("perfect", "champion-v0"),
    ("champion-v0", "champion-v0"),
    ("champion-v0", "safe"),
    ("tips", "safe"),
    ("random", "random"),
]
GAMES = 1200
MAX_TURNS = 500  # A game that lasts longer has stalled.
SEED = 3000


def draw_positions(folder: SolutionFolder, pairing: int) -> SolvedPositions:
    """One decision from each stage of each game, unless all its moves are equally good."""
    names, seed = PAIRINGS[pairing], SEED + pairing
    named = (f"perfect:keep={folder.path}" if name == "perfect" else name for name in names)
    agents = [pigpen.load_agent(one, "buta") for one in named]
    played = record_games(RULES.changed({"max_turns": MAX_TURNS}), agents, GAMES, seed)
    shuffled = np.random.default_rng(seed).permutation(len(played.games))
    picks = []
    for stage in stages(RULES.deck_size):
        inside = shuffled[stage.holds(played.states)[shuffled]]
        _, first_of_each_game = np.unique(played.games[inside], return_index=True)
        picks += inside[first_of_each_game].tolist()
    states, games = played.states[picks], played.games[picks] + pairing * GAMES
    values = folder.move_values(states)
    matters = np.nanmax(regrets(values), axis=1) > rounding_error(RULES.deck_size)
    players = np.full(matters.sum(), " against ".join(names))
    print(f"{players[0]}: {len(players):,} positions", flush=True)
    return SolvedPositions(states[matters], values[matters], games[matters], players)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--out", default=Path(__file__).parents[1] / "arena/buta/exact" / FILE)
    arguments = parser.parse_args()
    folder = SolutionFolder(arguments.folder, RULES)
    folder.complete(progress=True)
    parts = [draw_positions(folder, pairing) for pairing in range(len(PAIRINGS))]
    fields = (np.concatenate(field) for field in zip(*parts, strict=True))
    content = pack(SolvedPositions(*fields))
    write_atomically(arguments.out, content)
    print(f"Wrote {len(content):,} bytes to {arguments.out}.")


if __name__ == "__main__":
    main()
