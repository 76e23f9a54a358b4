"""The results of sweeps and exploiters, as they are returned, printed by `--json` and stored."""

from typing import Any, NotRequired, TypedDict

from pigpen.arena.result_types import BenchResult


class SweepRun(TypedDict):
    """One run of a sweep. It has either its figures or a `problem`.

    Attributes:
        seed: The run's seed.
        folder: The name of its run folder inside the sweep's, if its training finished.
        model_hash: The hash of its exported CPU.
        games: How many games measured it.
        win_rate: Its share of the wins in those games.
        win_rate_ci: The 95% interval of that, which covers only the luck of the games.
        illegal_actions: How many of its moves were not legal.
        truncated: How many of the games reached their limit.
        void_rate: The share of the deals that were void, or `None` if the game has no such deals.
        untrained: The models in those games that were not trained for the table.
        problem: Why its training or its measurement failed.
    """

    seed: int
    folder: NotRequired[str]
    model_hash: NotRequired[str]
    games: NotRequired[int]
    win_rate: NotRequired[float]
    win_rate_ci: NotRequired[list[float]]
    illegal_actions: NotRequired[int]
    truncated: NotRequired[int]
    void_rate: NotRequired[float | None]
    untrained: NotRequired[list[str]]
    problem: NotRequired[str]


class SweepSetting(TypedDict):
    """One point of a sweep's grid, summed up over its runs that did not fail.

    The means and the extremes are `None` if all failed, and the intervals need at least two runs.

    Attributes:
        values: The value of each key of the grid.
        game: The game's name.
        env_id: Its environment id, with the version.
        table: The table at which the runs were measured, in words.
        vs: The opponents that measured them.
        vs_model_hash: The hash of each opponent's model, or `None` for one that has none.
        untrained: The models that played at a table which they were not trained for.
        seeds: How many runs the figures cover.
        win_rate: The mean of their win rates.
        win_rate_ci: Its 95% interval over seeds and games.
        iqm: The interquartile mean of their win rates.
        iqm_ci: Its 95% interval.
        worst: The lowest win rate.
        best: The highest win rate.
        illegal_actions: The sum of the runs' illegal moves.
        truncated: The sum of their truncated games.
        void_rate: The mean of their void rates, or `None` if the game has no void deals.
        runs: Every run, the failed ones included.
    """

    values: dict[str, Any]
    game: str
    env_id: str
    table: str
    vs: list[str]
    vs_model_hash: list[str | None]
    untrained: list[str]
    seeds: int
    win_rate: float | None
    win_rate_ci: list[float] | None
    iqm: float | None
    iqm_ci: list[float] | None
    worst: float | None
    best: float | None
    illegal_actions: int
    truncated: int
    void_rate: float | None
    runs: list[SweepRun]


class SweepResult(TypedDict):
    """What `sweep` returns, and stores as `summary.json`.

    Attributes:
        format: The version of this layout, which is 1.
        kind: Always `"sweep"`.
        pigpen: The version of Pigpen that made it.
        game: The game's name, or `None` if the grid has several games.
        env_id: Its environment id, or `None` in the same case.
        untrained: The models that played at a table which they were not trained for.
        files: The other files that the sweep wrote into its folder.
        settings: An entry for each point of the grid, in the grid's order.
    """

    format: int
    kind: str
    pigpen: str
    game: str | None
    env_id: str | None
    untrained: list[str]
    files: list[str]
    settings: list[SweepSetting]


class ExploitResult(TypedDict):
    """What `exploit` returns, and stores as `exploit.json`.

    Attributes:
        format: The version of this layout, which is 1.
        kind: Always `"exploit"`.
        pigpen: The version of Pigpen that made it.
        game: The game's name.
        env_id: Its environment id, with the version.
        agent: The name of the agent that was exploited.
        model_hash: The hash of its model, or `None` if it has none.
        untrained: The agent's name, if it is a model that was not trained for the table.
        gain: The win rate of the best exploiter or built-in CPU, less a fair share.
        gain_ci: The 95% interval of the gain.
        lower_bound: Always `True`, because a better exploiter may exist.
        steps: The steps for which each exploiter was trained.
        trials: Each candidate's win rate on the deals that chose among them. A trained
            exploiter is named by its file, and a built-in CPU by its name.
        best_trained: The file of the best trained exploiter, of which `cpu.onnx` is a copy.
        exploiter: What `pigpen.evaluate` says of the best candidate on other deals, or of
            `champion` if that does better on them.
    """

    format: int
    kind: str
    pigpen: str
    game: str
    env_id: str
    agent: str
    model_hash: str | None
    untrained: list[str]
    gain: float
    gain_ci: list[float]
    lower_bound: bool
    steps: int
    trials: dict[str, float]
    best_trained: str
    exploiter: BenchResult
