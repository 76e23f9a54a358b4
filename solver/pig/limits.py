"""Which tables of Pig the solver takes."""

from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import TICKS_IN_A_DEAL

MOST_PLAYERS = 4
_KNOWN_OPTIONS = (
    # The model follows these.
    *("players", "pace", "notice_looking", "notice_busy", "max_cycles"),
    # A plan counts running out of time as a loss, whoever would really lose.
    "time_up",
    # These have no effect on one deal in which CPUs pass together.
    *("word", "episode", "speed", "people_win_ties"),
)


def why_no_plan(table: PigRules) -> str | None:
    """Why the solver cannot plan a deal at this table, or `None` if it can."""
    if problem := table.why_unknown_options(_KNOWN_OPTIONS, "the solver"):
        return problem
    if table.players > MOST_PLAYERS:
        return f"a plan for Pig needs 3 or {MOST_PLAYERS} players, not {table.players}"
    if table.pace != "together":
        return f"a plan for Pig needs pace 'together', not {table.pace!r}"
    if table.max_cycles < TICKS_IN_A_DEAL:
        return (
            f"a plan for Pig needs time for a whole deal, so max_cycles must be at least "
            f"{TICKS_IN_A_DEAL}, not {table.max_cycles}"
        )
    return None


def why_no_planner(table: PigRules) -> str | None:
    """Why a seat could not tell from its observations which plan to play, or `None` if it can."""
    if problem := why_no_plan(table):
        return problem
    for chances in (table.notice_looking, table.notice_busy):
        if isinstance(chances, tuple) and len(set(chances)) > 1:
            return "it sees only its own chances of noticing, so all seats must have the same"
    return None
