"""The suites of Pig."""

from pigpen.arena.matchup_suite import MatchupSuite
from pigpen.arena.pig.exact_suite import ExactSuite
from pigpen.arena.suites import Suite

PIG_V1 = MatchupSuite(
    name="pig-v1",
    game="pig",
    rules=(
        {"players": 3},
        {"players": 4},
        {"players": 6},
        {"players": 13},
        {"players": 4, "word": "PIG"},
        {"players": 4, "pace": "free"},
        {"players": 6, "pace": "free"},
    ),
    opponents=("greedy", "watcher", "balanced"),
    deals=250,
    seed=2000,
)

SUITES: list[Suite] = [PIG_V1, ExactSuite()]
