"""The learner's results against each opponent."""

from collections.abc import Sequence

import numpy as np

# The columns of a tally.
GAMES, WINS, REWARDS, TRUNCATED = range(4)


class Tally:
    """Sums since the last report, with a row for each opponent and a column for each figure.

    The `fixed` opponents come first, and make up the overall win rate. `others` name further rows,
    where `None` is a row that counts only towards `truncated`. Rows of one name are reported
    together.
    """

    def __init__(self, fixed: Sequence[str], others: Sequence[str | None] = ()) -> None:
        self._fixed_rows = len(fixed)
        self._names = np.array([*fixed, *others], object)
        self.sums = np.zeros((len(self._names), 4))

    def report(self) -> dict[str, float | None]:
        """The means since the last report. A mean over no games is `None`."""
        fixed = self.sums[: self._fixed_rows]
        row = {
            "win_rate": _mean(fixed, WINS),
            "mean_reward": _mean(fixed, REWARDS),
            "truncated": _mean(self.sums, TRUNCATED),
        }
        for name in filter(None, self._names):
            row[f"win_rate/{name}"] = _mean(self.sums[self._names == name], WINS)
        self.sums[:] = 0
        return row


def _mean(sums: np.ndarray, column: int) -> float | None:
    games = sums[:, GAMES].sum()
    return float(sums[:, column].sum() / games) if games else None
