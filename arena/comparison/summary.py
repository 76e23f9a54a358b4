"""From the result of each agent to the figures of each method, and of each pair of methods."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from pigpen.agents.agent import Agent
from pigpen.arena.comparison.methods import Method, Seed
from pigpen.arena.report.curves import Band, Curves, bands_of, logged_curves, win_rate_title
from pigpen.arena.results import AnyResult, Result, all_untrained
from pigpen.arena.stats.seeds import Score, improvement, over_seeds
from pigpen.arena.suites import Measure, Suite

# These are the same in every agent's result, where it has them.
_SHARED_KEYS = ("table", "rules", "fair_share", "vs", "vs_model_hash", "seed", "games", "positions")

Results = Mapping[Agent, AnyResult]


def summarise(methods: Sequence[Method], results: Results, suite: Suite | None) -> Result:
    """A comparison's result without its heading. `results` has what `evaluate` gave for each."""
    first = next(iter(results.values()))
    if suite is None:
        measure = Measure("win_rate", win_rate_title(first["vs"], first["table"]))
    else:
        measure = suite.measure._replace(title=f"{suite.measure.title} on {suite.name}")
    scores = {
        method.name: [_score(results[seed.agent], measure.key) for seed in method.seeds]
        for method in methods
    }
    rows = {method.name: _row(method, results, scores[method.name]) for method in methods}
    ranked = sorted(
        methods, key=lambda method: rows[method.name]["mean"], reverse=not measure.lower_is_better
    )
    ranked_rows = [rows[method.name] for method in ranked]
    return {
        "suite": None if suite is None else suite.name,
        **_shared(first),
        "measure": measure.key,
        "title": measure.title,
        "lower_is_better": measure.lower_is_better,
        **all_untrained(rows.values()),
        "methods": ranked_rows,
        **_pairs(ranked_rows, scores, measure.lower_is_better),
        "curves": [band._asdict() for one in ranked for band in _bands(one, results, measure)],
    }


def _score(figures: AnyResult, key: str) -> Score:
    return Score(figures[key], *figures[f"{key}_ci"])


def _shared(result: AnyResult) -> Result:
    shared = {key: result[key] for key in _SHARED_KEYS if key in result}
    if "opponents" in result:
        shared["opponents"] = [
            {"vs": one["vs"], "vs_model_hash": one["vs_model_hash"]} for one in result["opponents"]
        ]
    return shared


def _row(method: Method, results: Results, scores: Sequence[Score]) -> Result:
    own = [results[seed.agent] for seed in method.seeds]
    untrained = [
        method.name if name == result["agent"] else name
        for result in own
        for name in result["untrained"]
    ]
    return {
        "name": method.name,
        **over_seeds(scores, method.fixed),
        "illegal_actions": sum(result["illegal_actions"] for result in own),
        "truncated": sum(result.get("truncated", 0) for result in own),
        "untrained": list(dict.fromkeys(untrained)),
        "agents": [
            {
                "agent": result["agent"],
                "model_hash": result["model_hash"],
                "score": score.value,
                "score_ci": score.interval,
            }
            for result, score in zip(own, scores, strict=True)
        ],
        "failed_runs": list(method.failed_runs),
    }


def _pairs(
    rows: Sequence[Result], scores: Mapping[str, Sequence[Score]], lower_is_better: bool
) -> Result:
    means = {row["name"]: _score(row, "mean") for row in rows}
    keys = ("beats", "beats_ci", "difference", "difference_ci")
    pairs: Result = {key: {name: {} for name in means} for key in keys}
    for ours, theirs in permutations(means, 2):
        if lower_is_better:
            beats = improvement(scores[theirs], scores[ours])
        else:
            beats = improvement(scores[ours], scores[theirs])
        difference = means[ours].minus(means[theirs])
        pairs["beats"][ours][theirs] = beats.value
        pairs["beats_ci"][ours][theirs] = beats.interval
        pairs["difference"][ours][theirs] = difference.value
        pairs["difference_ci"][ours][theirs] = difference.interval
    return pairs


def _bands(method: Method, results: Results, measure: Measure) -> Iterator[Band]:
    final_scores = [results[seed.agent][measure.key] for seed in method.seeds]
    curves = [_curves(seed, results, measure) for seed in method.seeds]
    return bands_of(method.name, measure.title, final_scores, curves)


def _curves(seed: Seed, results: Results, measure: Measure) -> Curves:
    """The scores of the seed's checkpoints, or else what its run has logged."""
    if not seed.steps:
        return logged_curves(seed.path) if seed.path else {}
    curve = []
    for steps, point in zip(seed.steps, (*seed.earlier, seed.agent), strict=True):
        score = point if isinstance(point, float) else results[point][measure.key]
        curve.append([steps, score])
    return {measure.title: curve}
