"""The learner's results against each opponent."""

from collections.abc import Sequence

import numpy as np

from pigpen.train.algos.base import Row

GAMES, WINS, REWARDS, TRUNCATED = range(4)


class Tally:
    """Sums since the last report, with a row for each opponent and a column for each figure.

    The `fixed` opponents come first. `others` name further rows, and `None` a row that counts
    only towards `truncated`. Rows of one name are reported together.
    """

    def __init__(self, fixed: Sequence[str], others: Sequence[str | None] = ()) -> None:
        self._fixed, self._names = len(fixed), np.array([*fixed, *others], object)
        self.sums = np.zeros((len(self._names), 4))

    def report(self) -> Row:
        fixed, names = self.sums[: self._fixed], self._names
        row = {
            "win_rate": _mean(fixed, WINS),
            "mean_reward": _mean(fixed, REWARDS),
            "truncated": _mean(self.sums, TRUNCATED),
            **{f"win_rate/{name}": _mean(self.sums[names == name], WINS) for name in names if name},
        }
        self.sums[:] = 0
        return row


def _mean(sums: np.ndarray, column: int) -> float | None:
    games = sums[:, GAMES].sum()
    return float(sums[:, column].sum() / games) if games else None
