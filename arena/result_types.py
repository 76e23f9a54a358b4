"""The keys of what `evaluate`, `exploitability`, `compare` and `tournament` return.

Each result is a plain dict that `json.dumps` takes, and is what the command prints with `--json`.
Rates are shares from 0 to 1. A key that ends in `_ci` holds a 95% interval, as `[low, high]`.
"""

from typing import Any, NotRequired, TypedDict


class Heading(TypedDict):
    """The keys with which every result begins.

    Attributes:
        format: The version of the result's format.
        kind: What made it: "bench", "suite", "exact", "exploitability", "comparison" or
            "tournament".
        pigpen: The version of Pigpen that made it.
        game: The game's name.
        env_id: The game with its version. Scores compare only within one version.
    """

    format: int
    kind: str
    pigpen: str
    game: str
    env_id: str


class AgentDescription(TypedDict):
    """Who was measured.

    Attributes:
        agent: Its name or path.
        model_hash: Stands for the contents of its model, so copies of a model share it. It is
            `None` for a CPU that follows a rule, and for a policy of your own.
        memory: Its memory level.
    """

    agent: str
    model_hash: str | None
    memory: str


class WinRate(TypedDict):
    """An agent's wins.

    Attributes:
        win_rate: Its mean share of the win. A shared first place is split.
        win_rate_ci: The 95% interval of `win_rate`.
    """

    win_rate: float
    win_rate_ci: list[float]


class TableDescription(TypedDict):
    """Where the games were played.

    Attributes:
        table: The number of players, and the rule options that differ from the default.
        rules: Every rule option.
        fair_share: The win rate of each seat among equal players.
    """

    table: str
    rules: dict[str, Any]
    fair_share: float


class GameCounts(TypedDict):
    """How many games an agent played, and what went wrong in them.

    Attributes:
        deals: The number of deals. The agent plays every seat of each.
        games: `deals` times the number of players.
        illegal_actions: The masked actions that it chose. The game's fallback replaced each.
        opponent_illegal_actions: The same, for its opponents.
        truncated: The games that reached the table's limit of turns or ticks. They are draws.
    """

    deals: int
    games: int
    illegal_actions: int
    opponent_illegal_actions: int
    truncated: int


class MatchupResult(TableDescription, WinRate, GameCounts):
    """One agent against its opponents at one table.

    It also has the keys of `TableDescription`, `WinRate` and `GameCounts`.

    Each game adds figures of its own, which the manual's page on the formats of results lists.

    Attributes:
        vs: The opponent in each other seat, going left from the agent.
        vs_model_hash: The `model_hash` of each of `vs`.
        seed: The seed that picked the deals.
        untrained: The names of the models that were trained for other tables.
    """

    vs: list[str]
    vs_model_hash: list[str | None]
    seed: int
    untrained: list[str]


class BenchSide(AgentDescription, MatchupResult):
    """One of the agents that `evaluate` measured at a table.

    It has the keys of `AgentDescription` and `MatchupResult`.
    """


class BenchResult(Heading, BenchSide):
    """What `evaluate` returns without a suite.

    It also has the keys of `Heading` and `BenchSide`.

    Attributes:
        compare: The second agent's figures, if one was given.
        difference: The first agent's win rate minus the second's.
        difference_ci: The 95% interval of `difference`, taken deal by deal.
    """

    compare: NotRequired[BenchSide]
    difference: NotRequired[float]
    difference_ci: NotRequired[list[float]]


class OpponentResult(WinRate):
    """An agent's wins against one of a suite's opponents, over all the suite's tables.

    It also has the keys of `WinRate`.

    Attributes:
        vs: The opponent.
        vs_model_hash: Its `model_hash`.
    """

    vs: str
    vs_model_hash: str | None


class SuiteSide(AgentDescription, total=False):
    """One of the agents that `evaluate` measured on a suite.

    It also has the keys of `AgentDescription`.

    Every suite gives `untrained` and `illegal_actions`. A suite of games adds those from `score`
    to `regret_per_game_ci` that apply to it, a suite of solved positions those from `positions`
    to `stages`, and a suite of Pig's plans `games`, `matchups` and those from `regret_per_deal` on.

    Attributes:
        untrained: The names of the models that were trained for other tables.
        illegal_actions: The masked actions that the agent chose.
        score: The mean win rate of the matchups.
        score_ci: The 95% interval of `score`.
        win_rate: The same as `score`.
        win_rate_ci: The same as `score_ci`.
        fair_share: The score of an agent among equals.
        deals: The deals of all matchups together.
        games: The games of all matchups together.
        opponent_illegal_actions: The masked actions that the opponents chose.
        truncated: The games that reached the table's limit of turns or ticks. They are draws.
        void_rate: The share of deals that were void, or `None` where the rules void none.
        opponents: The win rate against each opponent.
        matchups: Each matchup, with those keys of a `MatchupResult` that apply to it.
        decisions: Against perfect play: the turns in which the agent had a choice.
        regret_per_game: Against perfect play: the win rate that its moves give away in a game.
        regret_per_game_ci: The 95% interval of `regret_per_game`.
        positions: The number of solved positions.
        rules: The rule options of those positions.
        regret: The win rate that a decision gives away, on average. Less is better.
        regret_ci: The 95% interval of `regret`.
        best_move_share: The share of positions in which it makes a best move.
        best_move_share_ci: The 95% interval of `best_move_share`.
        stages: The same figures for each stage of the game.
        regret_per_deal: How much more often it loses a deal than the plan does. Less is better.
        regret_per_deal_ci: The 95% interval of `regret_per_deal`.
        plan_loss_rate: The mean loss rate of the plans.
        agent_loss_rate: The share of its deals that the agent lost.
        agent_loss_rate_ci: The 95% interval of `agent_loss_rate`.
    """

    untrained: list[str]
    illegal_actions: int
    score: float
    score_ci: list[float]
    win_rate: float
    win_rate_ci: list[float]
    fair_share: float
    deals: int
    games: int
    opponent_illegal_actions: int
    truncated: int
    void_rate: float | None
    opponents: list[OpponentResult]
    matchups: list[dict[str, Any]]
    decisions: int
    regret_per_game: float
    regret_per_game_ci: list[float]
    positions: int
    rules: dict[str, Any]
    regret: float
    regret_ci: list[float]
    best_move_share: float
    best_move_share_ci: list[float]
    stages: list[dict[str, Any]]
    regret_per_deal: float
    regret_per_deal_ci: list[float]
    plan_loss_rate: float
    agent_loss_rate: float
    agent_loss_rate_ci: list[float]


class SuiteResult(Heading, SuiteSide):
    """What `evaluate` returns for a suite. Saved as JSON, it can be entered on a leaderboard.

    It also has the keys of `Heading` and `SuiteSide`.

    Attributes:
        suite: The suite's name.
        compare: The second agent's figures, if one was given.
        difference: The first agent's `score`, `regret` or `regret_per_deal` minus the second's.
        difference_ci: The 95% interval of `difference`.
    """

    suite: str
    compare: NotRequired[SuiteSide]
    difference: NotRequired[float]
    difference_ci: NotRequired[list[float]]


class ExploitabilityResult(Heading, AgentDescription, TableDescription):
    """What `exploitability` returns. Its figures are exact, and rounded to six decimals.

    It also has the keys of `Heading`, `AgentDescription` and `TableDescription`.

    Attributes:
        exploitability: `best_response_win_rate` less a fair share.
        best_response_win_rate: The best response's share of the win, as a mean over the seats.
        best_response_by_seat: Its share when it opens, when it moves second, and so on.
        positions: How many positions the table has.
        untrained: The agent's name, if it is a model that was trained for other tables.
    """

    exploitability: float
    best_response_win_rate: float
    best_response_by_seat: list[float]
    positions: int
    untrained: list[str]


class SeedScore(TypedDict):
    """The agent of one seed, in a comparison.

    Attributes:
        agent: Its name or path, or `None` if only its score was given.
        model_hash: Stands for the contents of its model, or is `None` if it has none.
        score: Its figure of the comparison's `measure`.
        score_ci: The 95% interval of `score`, from the luck of the deals alone. It has no width
            if the score is exact, was given, or comes from your function.
    """

    agent: str | None
    model_hash: str | None
    score: float
    score_ci: list[float]


class FailedRun(TypedDict):
    """A run of a sweep that made no model.

    Attributes:
        seed: The run's seed.
        problem: Why it failed.
    """

    seed: int
    problem: str


class MethodResult(TypedDict):
    """One method of a comparison.

    Attributes:
        name: Its name.
        seeds: The number of its agents.
        mean: The mean of their scores.
        mean_ci: The 95% interval of `mean`, for other seeds on other deals.
        iqm: The interquartile mean of their scores.
        iqm_ci: The 95% interval of `iqm`.
        illegal_actions: The masked actions that its agents chose.
        truncated: Its games that reached the table's limit of turns or ticks.
        untrained: Its own name and those of the opponents, if they were trained for other tables.
        agents: Each seed's score.
        failed_runs: The runs of its sweep that failed. No figure includes them.
    """

    name: str
    seeds: int
    mean: float
    mean_ci: list[float]
    iqm: float
    iqm_ci: list[float]
    illegal_actions: int
    truncated: int
    untrained: list[str]
    agents: list[SeedScore]
    failed_runs: list[FailedRun]


class CurveData(TypedDict):
    """One line of a comparison's figure.

    Attributes:
        method: Whose line it is.
        measure: What it measures, as written on its axis.
        seeds: The number of seeds behind it.
        steps: The training steps of its points. It is empty for a final score, which is one point.
        mean: The seeds' mean at each point.
        min: Their lowest value at each point.
        max: Their highest value at each point.
    """

    method: str
    measure: str
    seeds: int
    steps: list[float]
    mean: list[float]
    min: list[float]
    max: list[float]


class ComparisonResult(Heading):
    """What `compare` returns.

    It also has the keys of `Heading`. Those from `table` on describe how Pigpen measured the
    agents, and are absent where they do not apply.

    Attributes:
        methods: The methods, with the best mean first.
        beats: `beats[a][b]` is the probability of improvement: that a seed of method `a` does
            better than a seed of `b`. A tie counts half.
        beats_ci: The 95% intervals of `beats`.
        difference: `difference[a][b]` is the mean of `a` minus that of `b`.
        difference_ci: The 95% intervals of `difference`.
        measure: The key of the result of `evaluate` or `exploitability` that is a seed's score.
            It is "score" for a measure of your own.
        title: The measure in words.
        lower_is_better: Whether a lower score is the better one.
        is_share: Whether the scores are shares of the win, which reports show in percent or in
            points. Those of a measure of your own are plain numbers.
        curves: The data of the figure.
        untrained: The methods and opponents that were trained for other tables.
        suite: The suite's name, or `None`.
        table: Without a suite: the number of players, and the options that are not the default.
        rules: Every rule option, where there is one table.
        fair_share: The win rate of an agent among equals.
        vs: Without a suite: the opponent in each other seat.
        vs_model_hash: The `model_hash` of each of `vs`.
        opponents: A suite's opponents, each with its `vs` and `vs_model_hash`.
        seed: Without a suite: the seed that picked the deals.
        games: The games that each agent played.
        positions: In place of `games`, the solved positions that each agent was asked about.
    """

    methods: list[MethodResult]
    beats: dict[str, dict[str, float]]
    beats_ci: dict[str, dict[str, list[float]]]
    difference: dict[str, dict[str, float]]
    difference_ci: dict[str, dict[str, list[float]]]
    measure: str
    title: str
    lower_is_better: bool
    is_share: bool
    curves: list[CurveData]
    untrained: list[str]
    suite: str | None
    table: NotRequired[str]
    rules: NotRequired[dict[str, Any]]
    fair_share: NotRequired[float]
    vs: NotRequired[list[str]]
    vs_model_hash: NotRequired[list[str | None]]
    opponents: NotRequired[list[dict[str, Any]]]
    seed: NotRequired[int]
    games: NotRequired[int]
    positions: NotRequired[int]


class Rating(TypedDict):
    """An agent's strength on the Elo scale.

    Attributes:
        agent: Its name.
        rating: Its points above the anchor. An agent with 400 points more than another wins ten
            times as many of the games that just one of the two wins.
        rating_ci: The 95% interval of `rating`.
    """

    agent: str
    rating: float
    rating_ci: list[float]


class TournamentAgent(AgentDescription, Rating):
    """One agent of a tournament, over all its tables.

    It also has the keys of `AgentDescription` and `Rating`.

    Attributes:
        kind: "built-in", "exported" or "custom".
        worst_matchup: Where it wins the smallest part of a fair share: `table`, `vs`, `win_rate`,
            `win_rate_ci` and `fair_share`. It is `None` if every other agent failed.
        illegal_actions: The masked actions that it chose.
        habit: For each cell of the tournament's `habit`, the `turns` that it had there, and in how
            many of them it has `taken` the action.
        curves: For a run, its logged `[steps, value]` pairs, by the column of `progress.csv`.
    """

    kind: str
    worst_matchup: dict[str, Any] | None
    illegal_actions: int
    habit: dict[str, list[list[int]]]
    curves: dict[str, list[list[float]]]


class TournamentMatchup(WinRate, GameCounts):
    """One agent against copies of another. Each game adds figures of its own.

    It also has the keys of `WinRate` and `GameCounts`.

    Attributes:
        agent: The agent's name.
        vs: The name of the agent in every other seat.
    """

    agent: str
    vs: str


class TournamentTable(TableDescription):
    """What happened at one table of a tournament.

    It also has the keys of `TableDescription`.

    Attributes:
        untrained: The names of the models that were trained for other tables.
        games: The games that were played here.
        truncated: Those that reached the table's limit of turns or ticks.
        matchups: Each agent against each other. With two players, the two matchups of a pair come
            from the same games.
        mixed: The games that seat different agents: their number in `games` and `truncated`, and
            under `agents` each one's `win_rate`, `win_rate_ci` and `illegal_actions`.
        ratings: The ratings from this table alone.
        cycles: Lists of agents that each win more than a fair share against copies of the next.
    """

    untrained: list[str]
    games: int
    truncated: int
    matchups: list[TournamentMatchup]
    mixed: dict[str, Any]
    ratings: list[Rating]
    cycles: list[list[str]]


class FailedAgent(TypedDict):
    """An agent that was left out of a tournament.

    Attributes:
        agent: Its name.
        model_hash: Stands for the contents of its model, or is `None` if it has none.
        problem: What it did.
    """

    agent: str
    model_hash: str | None
    problem: str


class TournamentResult(Heading):
    """What `tournament` returns. Names are unique in it, and `agents` has each one's `model_hash`.

    It also has the keys of `Heading`.

    Attributes:
        agents: The agents, with the highest rating first.
        tables: What happened at each table.
        anchor: The name of the built-in CPU that is rated 0.
        failures: The agents that failed. All else is as if they had not been entered.
        untrained: The names of the models that were trained for other tables.
        suite: The name of the suite that gave the tables, or `None`.
        seed: The seed that picked the deals.
        games: The games of the whole tournament.
        illegal_actions: The masked actions of all agents.
        truncated: The games that reached their table's limit of turns or ticks.
        habit: The grid in which the agents' habits are counted: `title`, `note`, `rows` and
            `columns`.
    """

    agents: list[TournamentAgent]
    tables: list[TournamentTable]
    anchor: str
    failures: list[FailedAgent]
    untrained: list[str]
    suite: str | None
    seed: int
    games: int
    illegal_actions: int
    truncated: int
    habit: dict[str, Any]
