"""What `pigpen.solve` returns. Win rates and regrets are shares of a win, from 0 to 1."""

from typing import Any, NotRequired, TypedDict


class WinRates(TypedDict):
    """One side's share of the win in a duel. A draw is half a win.

    Attributes:
        first: Its share when it makes the first move.
        second: Its share when the other side does.
    """

    first: float
    second: float


class StageRegret(TypedDict):
    """What an agent gave away in one part of its games.

    Attributes:
        tail: The most and the fewest cards that the tail has in this part.
        decisions: The turns in this part at which the agent had a choice.
        regret_per_game: The win rate that those decisions gave away in a game, on average.
        regret_per_game_ci: Its 95% interval.
    """

    tail: list[int]
    decisions: int
    regret_per_game: float
    regret_per_game_ci: list[float]


class SolveResult(TypedDict):
    """The value of a table, and how far an agent is from perfect play there.

    The keys from `agent` on are present only if an agent was given.

    Attributes:
        format: The version of this layout.
        kind: Always "solve".
        pigpen: The version of Pigpen that made it.
        game: Always "buta".
        env_id: The game's id, with its version.
        table: The rule options that were solved.
        untrained: The agents that were trained for other tables than this.
        positions: How many positions the solver stored.
        value: The share of the win when both sides play perfectly.
        rounding_error: The most by which any value can be off. It is 0 with up to 12 cards.
        value_fraction: With up to 12 cards, the opener's share as an exact fraction.
        agent: The agent's name.
        model_hash: The hash of its model, or `None` if it has no model.
        vs: Its opponent's name, which is its own unless `vs` was given.
        vs_model_hash: The hash of the opponent's model, or `None`.
        games: How many games it played.
        seed: The seed of their deals.
        win_rate: Its share of the wins, as a mean over both seats of each deal.
        win_rate_ci: The 95% interval of that, with the deal as the unit.
        illegal_actions: Its masked actions. Each counts as the flip that replaced it.
        truncated: The games that reached `max_turns`.
        decisions: The turns at which it had a choice.
        regret_per_game: The win rate that its decisions gave away in a game, on average.
        regret_per_game_ci: Its 95% interval.
        stages: The regret by the size of the tail.
        best_response: With up to 12 cards, what the best response to the agent wins.
        best_response_win_rate: The mean of its two win rates.
        exploitability: That mean less one half.
    """

    format: int
    kind: str
    pigpen: str
    game: str
    env_id: str
    table: dict[str, Any]
    untrained: list[str]
    positions: int
    value: WinRates
    rounding_error: float
    value_fraction: NotRequired[str]
    agent: NotRequired[str]
    model_hash: NotRequired[str | None]
    vs: NotRequired[str]
    vs_model_hash: NotRequired[str | None]
    games: NotRequired[int]
    seed: NotRequired[int]
    win_rate: NotRequired[float]
    win_rate_ci: NotRequired[list[float]]
    illegal_actions: NotRequired[int]
    truncated: NotRequired[int]
    decisions: NotRequired[int]
    regret_per_game: NotRequired[float]
    regret_per_game_ci: NotRequired[list[float]]
    stages: NotRequired[list[StageRegret]]
    best_response: NotRequired[WinRates]
    best_response_win_rate: NotRequired[float]
    exploitability: NotRequired[float]
