"""`pigpen.solve`, which hands each game to the part `solver` of its registration."""

from typing import Any, Protocol

from pigpen.agents.tables import game_of
from pigpen.agents.trust import trusting
from pigpen.arena.results import Result
from pigpen.core.files import PathLike
from pigpen.envs.registry import registration_of, required_part
from pigpen.envs.spec import GameSpec


class SolverPart(Protocol):
    """A module that solves one game's tables."""

    def solve(self, **arguments: Any) -> Result:
        """It takes all the arguments of `pigpen.solve` but `game`. Its result has a `heading`."""

    def show_solution(self, result: Result, /) -> None:
        """Print a result for the terminal."""


def solver_of(game: GameSpec) -> SolverPart:
    refusal = f"{game.title} has no solver"
    solver: SolverPart = required_part(registration_of(game).solver, refusal)
    return solver


def solve(
    *,
    game: str | None = None,
    agent: Any = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    keep: PathLike | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> Result:
    """Solve a table, and measure an agent against the solution.

    Buta no Shippo is solved exactly for two players. With `match="suit"`, hands and no jokers any
    deck can be solved, and otherwise decks of up to 12 cards. Endless play is a draw, and a draw
    is half a win.

    For Pig it finds a plan for one deal in seat 0, against copies of a simple CPU. The table must
    have three or four players, who pass together. The plan's loss rate is exact, and with three
    players there is also a bound below it.

    Args:
        game: The game's name. By default it is that of `agent` or `vs`, and otherwise `"buta"`.
        agent: An agent to measure, in any form that `load_agent` takes. The result then has its
            games and its regret. With up to 12 cards of Buta no Shippo it also has the figure that
            `exploitability` gives.
        vs: In Buta no Shippo, the opponent in the agent's games, by default the agent itself. In
            Pig, the simple CPU to plan against, by default `greedy`.
        games: How many games the agent plays. In Buta no Shippo the default is 1,000, and the
            games times `max_turns` may not exceed 10 million. Against `vs` each deal is played
            from both seats, so the number is rounded up to an even one of at least 4. In Pig each
            is a single deal, the default is 5,000, and the limit is 10 million.
        seed: The seed of the agent's deals, or `None` for a random one.
        keep: In Buta no Shippo, a folder in which to store the solution of a table with
            `match="suit"`, hands and no jokers. If it already holds a solution, that is read, and
            no rules are needed.
        trust: Whether a Stable-Baselines3 `.zip` may run the code inside it.
        progress: Whether to show a progress bar.
        **rules: Rule options. They change the agent's own table if that can be solved. Otherwise
            they change a table of 2 players with 3 suits by 3 ranks, or Pig's default table.
            `max_turns` limits only the agent's games.

    Returns:
        What `pigpen solve --json` prints: a `SolveResult`, or for Pig a `PlanResult`.

    Raises:
        InputError: No solver takes the table, the memory or the disk cannot hold its solution,
            or an argument is wrong.
        AgentError: The agent or its opponent failed.

    Example:
        >>> import pigpen
        >>> pigpen.solve(suits=2, ranks=3)["value_fraction"]
        '47/120'
    """
    with trusting(trust):
        spec = game_of([one for one in (agent, vs) if one is not None], game)
    return solver_of(spec).solve(
        agent=agent,
        vs=vs,
        games=games,
        seed=seed,
        keep=keep,
        trust=trust,
        progress=progress,
        **rules,
    )
