"""The plans against the simple CPUs of Pig. Those of the suite `pig-exact-v0` come with Pigpen."""

from functools import lru_cache, partial
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from pigpen.agents.pig import policies
from pigpen.envs.pig.observation import ACTIONS, AT, LAYOUT
from pigpen.games.cards import flags
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import LOOK, TOUCH
from pigpen.solver.pig.hidden import Hand, notice_chances
from pigpen.solver.pig.model import Model, build_model, shapes
from pigpen.solver.pig.plan import Nodes, Plan, Values, values_of
from pigpen.solver.pig.search import find_plan

SHIPPED_PLANS = files("pigpen.agents.pig") / "plans.npz"
_MOST_HELD = 8  # A process keeps this many plans, and as many sets of values of about 20 MB each.


class Problem(NamedTuple):
    """All that a plan depends on.

    Attributes:
        cpu: The name of the simple CPU in every seat but seat 0.
        notice_looking: That chance, for each seat.
        notice_busy: That chance, for each seat.
    """

    cpu: str
    notice_looking: tuple[float, ...]
    notice_busy: tuple[float, ...]

    @classmethod
    def at(cls, table: PigRules, cpu: str) -> Self:
        """The problem of a table that `why_no_plan` has nothing against."""
        busy, looking = notice_chances(table).T.tolist()
        return cls(cpu, tuple(looking), tuple(busy))

    @property
    def players(self) -> int:
        return len(self.notice_busy)

    def model(self) -> Model:
        chances = {"notice_looking": self.notice_looking, "notice_busy": self.notice_busy}
        table = PigRules.parse({"players": self.players, **chances})
        return build_model(table, partial(_action_chances, policies.BY_NAME[self.cpu]))

    def stored_name(self, situation: int, field: str) -> str:
        """The name of one of its plan's arrays in the file of shipped plans."""
        return f"{self.cpu} {self.notice_looking} {self.notice_busy} {situation} {field}"


@lru_cache(_MOST_HELD)
def plan_for(problem: Problem) -> Plan:
    """The shipped plan, or else one that is found now."""
    with SHIPPED_PLANS.open("rb") as file, np.load(file) as shipped:
        if problem.stored_name(0, "actions") in shipped:
            return [
                Nodes(*(shipped[problem.stored_name(index, field)] for field in Nodes._fields))
                for index in range(2 * len(shapes(problem.players)))
            ]
    return find_plan(problem.model())


@lru_cache(_MOST_HELD)
def model_and_values(problem: Problem) -> tuple[Model, Values]:
    """The model, and the values of the nodes of `plan_for(problem)`."""
    model = problem.model()
    return model, values_of(model, plan_for(problem))


def _action_chances(policy: int, hand: Hand, may_touch: bool, is_first: bool) -> np.ndarray:
    """Ask the CPU's own rule, which reads only its hand, its mask and whether a tick has passed."""
    observation = np.zeros(LAYOUT.sizes["table"], np.int8)
    observation[AT.hand : AT.hand + len(hand)] = hand
    observation[AT.tick] = 0 if is_first else 1
    actions = [*np.flatnonzero(hand).tolist(), LOOK]
    if may_touch:
        actions.append(TOUCH)
    choices = policies.choices_seen(policy, observation, sum(1 << action for action in actions))
    chosen = flags(np.array(choices), ACTIONS)
    chances: np.ndarray = chosen / chosen.sum()
    return chances
