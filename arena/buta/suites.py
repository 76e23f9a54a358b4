"""The suites of Buta no Shippo."""

from pigpen.arena.buta.exact.memory_suite import MemorySuite
from pigpen.arena.buta.exact.suite import ExactSuite
from pigpen.arena.matchup_suite import MatchupSuite
from pigpen.arena.suites import Suite

BUTA_V1 = MatchupSuite(
    name="buta-v1",
    game="buta",
    rules=(
        {"players": 2},
        {"players": 3},
        {"players": 4},
        {"players": 5},
        {"players": 2, "match": "suit", "jokers": 2},
        {"players": 3, "jokers": 2, "after_take": "again"},
        {"players": 4, "match": "suit", "after_take": "again"},
        {"players": 5, "match": "suit", "jokers": 2, "after_take": "again"},
    ),
    opponents=("safe", "champion-v0", "champion-v1"),
    deals=250,
    seed=4000,
)

SUITES: list[Suite] = [BUTA_V1, ExactSuite(), MemorySuite()]
