"""What an agent's decisions give away, by the values of a plan.

A decision's regret is the chance of losing after it, less the chance before it. Both are taken at
the seat's exact belief, with the plan's best node playing on. Over a deal these differences add
up, in expectation, to the agent's loss rate less the plan's. That holds however good the plan is.
"""

import numpy as np

from pigpen.games.cards import RANK_OF
from pigpen.games.pig.state import HELD, LOOK, TICKS_IN_A_DEAL, TOUCH
from pigpen.solver.pig.model import BUSY, LOOKING, Model, Situation
from pigpen.solver.pig.plan import Values
from pigpen.solver.pig.tracking import Places, exchanges, first_places


class RegretMeter:
    """Follows seat 0 through the first deal of some games, which all advance tick by tick.

    Games in which the seat has seen the same things share one belief, and so the work on it.
    """

    def __init__(self, model: Model, values: Values, games: int) -> None:
        self._model, self._values = model, values
        self._size = len(model[0].hand)
        self._places = Places(np.zeros(games, np.int64), np.zeros((games, self._size), np.int64))
        self._beliefs: list[np.ndarray] = []  # by situation, each with a sum of 1
        self._belief_rows = np.zeros(games, np.int64)  # which of its situation's each game has
        self._attention = np.zeros(games, np.int64)  # in the last tick
        self._has_noticed = np.zeros(games, np.bool_)
        self._is_followed = np.ones(games, np.bool_)
        self._awaits_loser = np.zeros(games, np.bool_)
        self._regrets = np.zeros(games)

    def add(self, games: np.ndarray, states: np.ndarray, actions: np.ndarray) -> None:
        """Count a move of seat 0 in each of these games, from its state before that move."""
        self._settle(games, states)
        followed = self._is_followed[games] & (states["deal"] == 0)
        games, states, actions = games[followed], states[followed], actions[followed]
        if not len(games):
            return
        self._observe(games, states)
        is_legal = (states["options"][:, 0] >> actions) & 1
        actions = np.where(is_legal, actions, LOOK)
        before, after = self._losses(games, actions)
        if states["tick"][0] == TICKS_IN_A_DEAL - 1:
            # The model does not know who loses when time is up, so the real loser is counted.
            self._awaits_loser[games], after = True, np.zeros(len(games))
        self._regrets[games] += after - before
        self._attention[games] = np.where(actions == LOOK, LOOKING, BUSY)
        self._is_followed[games] = actions != TOUCH

    def totals(self, states: np.ndarray) -> np.ndarray:
        """The regret of each game, given the states in which they all ended."""
        self._settle(np.arange(len(states)), states)
        return self._regrets

    def _settle(self, games: np.ndarray, states: np.ndarray) -> None:
        self._regrets[games] += self._awaits_loser[games] & (states["losses"][:, 0] > 0)
        self._awaits_loser[games] = False

    def _observe(self, games: np.ndarray, states: np.ndarray) -> None:
        """Move each game's belief on, by what seat 0 has seen."""
        hands = states["tallies"][:, 0, HELD : HELD + self._size]
        if self._beliefs:
            before = Places(self._places.situations[games], self._places.ranks[games])
            seen = exchanges(before, hands, RANK_OF[states["received"][:, 0]])
            has_noticed = (states["noticed"] & 1).astype(np.bool_)
            self._update_beliefs(games, seen.passed, seen.received, has_noticed)
            places, self._has_noticed[games] = seen.places, has_noticed
        else:
            places = first_places(hands)
            self._beliefs = [one.start[None] / (one.start.sum() or 1) for one in self._model]
        self._places.situations[games], self._places.ranks[games] = places

    def _update_beliefs(
        self, games: np.ndarray, passed: np.ndarray, received: np.ndarray, has_noticed: np.ndarray
    ) -> None:
        following = [np.zeros((0, situation.size)) for situation in self._model]
        situations, had_noticed = self._places.situations[games], self._has_noticed[games]
        events = [situations, passed, received, self._attention[games], had_noticed, has_noticed]
        for event, members in _groups(events):
            source, rank_out, rank_in, attention, was_aware, is_aware = event
            links = self._model[source].links
            link = next(one for one in links if (one.passed, one.received) == (rank_out, rank_in))
            rows, inverse = np.unique(self._belief_rows[games[members]], return_inverse=True)
            beliefs = link.after(self._beliefs[source][rows])
            if not was_aware:
                missed = self._model[link.target].missed[attention]
                beliefs *= 1 - missed if is_aware else missed
            beliefs /= beliefs.sum(axis=1, keepdims=True)
            self._belief_rows[games[members]] = len(following[link.target]) + inverse
            following[link.target] = np.concatenate([following[link.target], beliefs])
        self._beliefs = following

    def _losses(self, games: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each game's chance of losing before its action, and after it."""
        in_model = (self._places.ranks[games] == actions[:, None]).argmax(axis=1)
        in_model[actions == LOOK] = self._size
        in_model[actions == TOUCH] = TOUCH
        before, after = np.zeros(len(games)), np.zeros(len(games))
        keys = [self._places.situations[games], in_model, self._has_noticed[games]]
        for (index, action, is_aware), members in _groups(keys):
            situation = self._model[index]
            rows, inverse = np.unique(self._belief_rows[games[members]], return_inverse=True)
            beliefs = self._beliefs[index][rows]
            before[members] = self._loss(index, beliefs, is_aware)[inverse]
            after[members] = self._loss_after(situation, beliefs, action, is_aware)[inverse]
        return before, after

    def _loss(self, index: int, beliefs: np.ndarray, is_aware: int) -> np.ndarray:
        values = self._model[index].touch_loss[None] if is_aware else self._values[index]
        losses: np.ndarray = (beliefs @ values.T).min(axis=1)
        return losses

    def _loss_after(
        self, situation: Situation, beliefs: np.ndarray, action: int, is_aware: int
    ) -> np.ndarray:
        if action == TOUCH:
            return np.asarray(beliefs @ situation.touch_loss)
        losses: np.ndarray = beliefs @ situation.left_last
        for link in situation.links:
            for taken, attention, chance in situation.ways_along(link):
                if taken != action:
                    continue
                target, arrived = self._model[link.target], chance * link.after(beliefs)
                if not is_aware:
                    losses += arrived @ target.loss_by_noticing[attention]
                    arrived *= target.missed[attention]
                losses += self._loss(link.target, arrived, is_aware)
        return losses


def _groups(columns: list[np.ndarray]) -> list[tuple[list[int], np.ndarray]]:
    """Each distinct row of these columns, with the numbers of the rows that equal it."""
    distinct, inverse = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
    return [
        (row, np.flatnonzero(inverse.ravel() == number))
        for number, row in enumerate(distinct.tolist())
    ]
