"""From the result of each agent to the figures of each method, and of each pair of methods."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, permutations

from pigpen.agents.agent import Agent
from pigpen.arena.comparison.measures import Scoring
from pigpen.arena.comparison.methods import Method, Seed
from pigpen.arena.report.curves import Band, Curves, bands_of, logged_curves
from pigpen.arena.results import AnyResult, Result, all_untrained
from pigpen.arena.stats.seeds import Score, improvement, over_seeds
from pigpen.arena.suites import Measure

# These are the same in every agent's result, where it has them.
_SHARED_KEYS = ("table", "rules", "fair_share", "vs", "vs_model_hash", "seed", "games", "positions")

# This stands for the result behind a score that was measured elsewhere.
_NO_AGENT: AnyResult = {"agent": None, "model_hash": None, "untrained": []}

Results = Mapping[Agent, AnyResult]


def summarise(methods: Sequence[Method], results: Results, scoring: Scoring) -> Result:
    """A comparison's result without its heading. `results` has what `scoring` gave for each."""
    measure = scoring.measure
    scores = {
        method.name: [_score(seed.final, results, measure) for seed in method.seeds]
        for method in methods
    }
    is_bounded = scoring.is_share and all(one.low >= 0 for one in chain(*scores.values()))
    rows = {one.name: _row(one, results, scores[one.name], is_bounded) for one in methods}
    ranked = sorted(
        methods, key=lambda method: rows[method.name]["mean"], reverse=not measure.lower_is_better
    )
    ranked_rows = [rows[method.name] for method in ranked]
    return {
        **_shared(next(iter(results.values()), {})),
        "measure": measure.key,
        "title": measure.title,
        "lower_is_better": measure.lower_is_better,
        "is_share": scoring.is_share,
        **all_untrained(rows.values()),
        "methods": ranked_rows,
        **_pairs(ranked_rows, scores, scoring),
        "curves": [band._asdict() for one in ranked for band in _bands(one, results, measure)],
    }


def _score(point: Agent | float, results: Results, measure: Measure) -> Score:
    """A figure that comes without an interval is taken as exact."""
    if not isinstance(point, Agent):
        return Score(point, point, point)
    value = results[point][measure.key]
    return Score(value, *results[point].get(f"{measure.key}_ci", (value, value)))


def _shared(result: AnyResult) -> Result:
    shared = {key: result[key] for key in _SHARED_KEYS if key in result}
    if "opponents" in result:
        shared["opponents"] = [
            {"vs": one["vs"], "vs_model_hash": one["vs_model_hash"]} for one in result["opponents"]
        ]
    return shared


def _row(method: Method, results: Results, scores: Sequence[Score], is_bounded: bool) -> Result:
    own = [results.get(seed.final, _NO_AGENT) for seed in method.seeds]
    untrained = [
        method.name if name == result["agent"] else name
        for result in own
        for name in result["untrained"]
    ]
    return {
        "name": method.name,
        **over_seeds(scores, method.fixed, is_bounded),
        "illegal_actions": sum(result.get("illegal_actions", 0) for result in own),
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
    rows: Sequence[Result], scores: Mapping[str, Sequence[Score]], scoring: Scoring
) -> Result:
    means = {row["name"]: Score(row["mean"], *row["mean_ci"]) for row in rows}
    keys = ("beats", "beats_ci", "difference", "difference_ci")
    pairs: Result = {key: {name: {} for name in means} for key in keys}
    for ours, theirs in permutations(means, 2):
        if scoring.measure.lower_is_better:
            beats = improvement(scores[theirs], scores[ours])
        else:
            beats = improvement(scores[ours], scores[theirs])
        difference = means[ours].minus(means[theirs])
        if scoring.is_share:
            difference = difference.within(-1, 1)
        pairs["beats"][ours][theirs] = beats.value
        pairs["beats_ci"][ours][theirs] = beats.interval
        pairs["difference"][ours][theirs] = difference.value
        pairs["difference_ci"][ours][theirs] = difference.interval
    return pairs


def _bands(method: Method, results: Results, measure: Measure) -> Iterator[Band]:
    final_scores = [_score(seed.final, results, measure).value for seed in method.seeds]
    curves = [{} if method.fixed else _curves(seed, results, measure) for seed in method.seeds]
    return bands_of(method.name, measure.title, final_scores, curves)


def _curves(seed: Seed, results: Results, measure: Measure) -> Curves:
    """The scores of the seed's checkpoints, or else what its run has logged."""
    if not seed.steps:
        return logged_curves(seed.path) if seed.path else {}
    points = zip(seed.steps, seed.points, strict=True)
    return {measure.title: [[steps, _score(one, results, measure).value] for steps, one in points]}
