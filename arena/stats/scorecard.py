"""What is measured of one agent at one table, in a form that adds up and can be stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np

from pigpen.arena.rounds import PlayedDeals
from pigpen.arena.stats.intervals import Rate
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

COUNTS = ("deals", "games", "illegal_actions", "opponent_illegal_actions", "truncated")


def measure(game: GameSpec, played: PlayedDeals) -> dict[str, Any]:
    """JSON-ready sums for the agent in the first chair."""
    deals, turns, _ = played.shares.shape
    statistics = game.statistics
    rates: list[tuple[str, str | None, Rate]] = [("win_rate", None, Rate.of(played.scores))]
    seats, shares = np.tile(np.arange(turns), deals), played.shares[:, :, 0].ravel()
    for name, key, *per_game in statistics.tallies(played.states, seats, shares):
        hits, trials = (part.reshape(deals, turns).sum(1, float) for part in per_game)
        rates.append((name, key, Rate.of(hits / statistics.figures[name].most, trials)))
    illegal = played.illegal.sum(axis=0).tolist()
    counts = deals, deals * turns, illegal[0], sum(illegal[1:]), played.truncated
    return {
        "counts": dict(zip(COUNTS, counts, strict=True)),
        "rates": [[name, key, rate.sums] for name, key, rate in rates],
    }


class Scorecard:
    def __init__(self, game: GameSpec) -> None:
        self._game = game
        self.counts: Counter[str] = Counter()
        self._rates: dict[tuple[str, str | None], Rate] = defaultdict(Rate)

    def add(self, measured: dict[str, Any]) -> None:
        self.counts.update(measured["counts"])
        for name, key, sums in measured["rates"]:
            self._rates[name, key] += Rate(*sums)

    @property
    def wins(self) -> Rate:
        return self._rates["win_rate", None]

    def result(self) -> dict[str, Any]:
        """One of the game's own figures that had no trials is left out, or is `None`."""
        found = {**win_rate(self.wins), **self.counts}
        for name, figure in self._game.statistics.figures.items():
            rates = {key: r for (of, key), r in self._rates.items() if of == name and r.trials}
            values = {key: figure.most * rate.value for key, rate in rates.items()}
            ends = {key: [figure.most * end for end in r.interval()] for key, r in rates.items()}
            found[name] = values if figure.by else values.get(None)
            found[f"{name}_ci"] = ends if figure.by else ends.get(None)
        return found


def win_rate(wins: Rate) -> dict[str, Any]:
    return {"win_rate": wins.value, "win_rate_ci": wins.interval()}


def fair_shares_won(matchup: dict[str, Any]) -> float:
    """A measure by which matchups at tables of different sizes can be ranked."""
    return float(matchup["win_rate"] / matchup["fair_share"])


def void_rate(matchups: Iterable[dict[str, Any]]) -> float | None:
    """The mean share of void deals, or `None` where the rules never void one."""
    possible = (one for one in matchups if one["rules"].get("time_up") == "void")
    rates = [one["void_rate"] for one in possible if one.get("void_rate") is not None]
    return fmean(rates) if rates else None


def describe_table(table: Rules) -> dict[str, Any]:
    return {
        "table": table.label(),
        "rules": table.model_dump(mode="json"),
        "fair_share": table.fair_share,
    }
