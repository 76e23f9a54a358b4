"""What is measured of one agent at one table, in a form that adds up and can be stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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
    deals, rotations, _ = played.shares.shape
    seats = np.tile(np.arange(rotations), deals)  # In rotation r, the first chair has seat r.
    shares = played.shares[:, :, 0].ravel()

    def by_deal(by_game: np.ndarray) -> np.ndarray:
        sums: np.ndarray = by_game.reshape(deals, rotations).sum(axis=1, dtype=float)
        return sums

    rates: list[list[Any]] = [["win_rate", None, Rate.of(played.scores).sums]]
    for name, key, hits, trials in game.statistics.tallies(played.states, seats, shares):
        most = game.statistics.figures[name].most
        rates.append([name, key, Rate.of(by_deal(hits) / most, by_deal(trials)).sums])
    own_illegal, *others_illegal = played.illegal.sum(axis=0).tolist()
    counts = {
        "deals": deals,
        "games": deals * rotations,
        "illegal_actions": own_illegal,
        "opponent_illegal_actions": sum(others_illegal),
        "truncated": played.truncated,
    }
    return {"counts": counts, "rates": rates}


class Scorecard:
    """Adds up what `measure` gives for each batch of deals."""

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
        """The figures. One of the game's own that had no trials is left out, or is `None`."""
        found = {**win_rate(self.wins), **self.counts}
        for name, figure in self._game.statistics.figures.items():
            values, intervals = {}, {}
            for (figure_name, key), rate in self._rates.items():
                if figure_name == name and rate.trials:
                    values[key] = figure.most * rate.value
                    intervals[key] = [figure.most * end for end in rate.interval()]
            found[name] = values if figure.by else values.get(None)
            found[f"{name}_ci"] = intervals if figure.by else intervals.get(None)
        return found


def win_rate(wins: Rate) -> dict[str, Any]:
    return {"win_rate": wins.value, "win_rate_ci": wins.interval()}


def fair_shares_won(matchup: Mapping[str, Any]) -> float:
    """A measure by which matchups at tables of different sizes can be ranked."""
    return float(matchup["win_rate"] / matchup["fair_share"])


def void_rate(matchups: Iterable[Mapping[str, Any]]) -> float | None:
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
