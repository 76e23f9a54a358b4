"""The CPU that plays the solver's plan."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent, certain
from pigpen.agents.following.rows import clear_rows, with_rows
from pigpen.agents.pig.plans import Problem, plan_for
from pigpen.core.errors import AgentError
from pigpen.envs.pig.observation import AT, RANKS
from pigpen.envs.spec import GameSpec
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import LOOK, TOUCH
from pigpen.solver.pig.limits import MOST_PLAYERS, why_no_plan, why_no_planner
from pigpen.solver.pig.plan import Plan
from pigpen.solver.pig.tracking import Places, exchanges, first_places

# What it remembers of one seat. `players` is 0 until the seat has had a turn.
_MEMORY = np.dtype(
    [("players", "i8"), ("situation", "i8"), ("node", "i8"), ("ranks", "i8", MOST_PLAYERS)]
)


class Planner(Agent):
    """Plays each deal by the plan against copies of one CPU, for the players who are still in."""

    stateful = True

    def __init__(self, name: str, game: GameSpec, seed: int | None, against: str) -> None:
        super().__init__(name, game, "table", seed)
        self._against = against
        self._seats = np.zeros(0, _MEMORY)
        # A batch of mixed tables may need more plans than a process keeps.
        self._plans: dict[Problem, Plan] = {}

    def why_not(self, table: PigRules) -> str | None:
        return why_no_planner(table)

    def separate(self) -> Self:
        twin = self._copy_without_games()
        twin._seats = np.zeros(0, _MEMORY)
        return twin

    def reset(self, rows: ArrayLike) -> None:
        super().reset(rows)
        clear_rows(self._seats, rows)

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        self._seats = with_rows(self._seats, len(masks))
        actions = np.where(masks[:, TOUCH], TOUCH, LOOK)
        (rows,) = (masks[:, :RANKS].any(axis=1) | observations[:, AT.free_pace]).nonzero()
        seen = observations[rows]
        players = seen[:, AT.ranks_in_play : AT.ranks_in_play + RANKS].sum(axis=1)
        tables = np.column_stack(
            [players, seen[:, [AT.notice_looking, AT.notice_busy, AT.free_pace]]]
        )
        for table in np.unique(tables, axis=0):
            at_table = (tables == table).all(axis=1)
            planned = self._follow(self._plan(*table.tolist()), rows[at_table], seen[at_table])
            actions[rows[at_table]] = np.where(masks[rows[at_table], TOUCH], TOUCH, planned)
        return certain(actions, among=masks)

    def _plan(self, players: int, looking_percent: int, busy_percent: int, free_pace: int) -> Plan:
        rules = {
            "players": players,
            "notice_looking": looking_percent / 100,
            "notice_busy": busy_percent / 100,
            "pace": "free" if free_pace else "together",
        }
        table = PigRules.parse(rules)
        if reason := why_no_plan(table):
            raise AgentError(self.name, f"cannot play here: {reason}")
        problem = Problem.at(table, self._against)
        if problem not in self._plans:
            self._plans[problem] = plan_for(problem)
        return self._plans[problem]

    def _follow(self, plan: Plan, rows: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """Move the seats in `rows` on to their next nodes, and return those nodes' real actions."""
        seats, players = self._seats[rows], plan[0].successors.shape[1]
        hands = seen[:, AT.hand : AT.hand + players]
        places = first_places(hands)
        nodes = np.array([len(own.actions) - 1 for own in plan])[places.situations]

        # A seat whose new hand does not follow from its last one begins the plan again.
        (known,) = ((seats["players"] == players) & (seen[:, AT.tick] > 0)).nonzero()
        before = Places(seats["situation"][known], seats["ranks"][known, :players])
        received = seen[known, AT.received : AT.received + players].argmax(axis=1)
        tick = exchanges(before, hands[known], received)
        for situation, own in enumerate(plan):
            here = tick.possible & (before.situations == situation)
            moved = known[here]
            exchange = seats["node"][moved], tick.passed[here], tick.received[here]
            nodes[moved] = own.successors[exchange]
            places.situations[moved] = tick.places.situations[here]
            places.ranks[moved] = tick.places.ranks[here]

        seats["players"], seats["situation"], seats["node"] = players, places.situations, nodes
        seats["ranks"][:, :players] = places.ranks
        self._seats[rows] = seats
        actions = np.zeros(len(rows), np.int64)
        for situation, own in enumerate(plan):
            here = places.situations == situation
            actions[here] = own.actions[nodes[here]]
        real_actions = np.column_stack([places.ranks, np.full(len(rows), LOOK)])
        return real_actions[np.arange(len(rows)), actions]
