"""The samples and the scorers of `pigpen/buta_positions`."""

from typing import NamedTuple

import numpy as np
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from pigpen.agents.loader import load_agent
from pigpen.arena.buta.exact.decisions import stages
from pigpen.arena.buta.exact.positions import RULES, shipped
from pigpen.arena.buta.exact.report import tail_label
from pigpen.arena.buta.exact.suite import Marks, marks_of
from pigpen.arena.buta.llm.metrics import POINTS, baselines, mean_cost, mean_share
from pigpen.arena.buta.llm.replies import reply_of
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.text.conversation import Narrator
from pigpen.envs.text.turn import Turn
from pigpen.games.chance import draw
from pigpen.solver.buta.states import observe_movers

# `memory-gru` needs the turns that led to a position, so the champion takes its place.
BASELINES = ("random", "safe", "champion", "perfect")
_ORDER_SEED = 0
_CERTAIN = np.eye(BUTA.n_actions)  # Row `action` has the chances of a player who takes that one.


def fair_order() -> np.ndarray:
    """The numbers of the suite's positions, so ordered that any first few are a fair sample.

    Each stage is shuffled and spread evenly over the order, so it keeps its share of the suite.
    """
    states = shipped().states
    # Unlike NumPy's generators, Pigpen's own gives the same numbers in every version.
    shuffled = np.argsort([draw(_ORDER_SEED, number) for number in range(len(states))])
    places = np.empty(len(states))  # from 0 to 1
    for stage in stages(RULES.deck_size):
        inside = shuffled[stage.holds(states)[shuffled]]
        places[inside] = (np.arange(len(inside)) + 0.5) / len(inside)
    return np.argsort(places, kind="stable")


def cpu_marks(name: str, numbers: np.ndarray) -> Marks:
    """A CPU's expected marks in these positions."""
    states, values = shipped().states[numbers], shipped().values[numbers]
    if name == "perfect":  # The CPU itself would need the solution of the full deck.
        return marks_of(_CERTAIN[np.nanargmax(values, axis=1)], values)
    agent = load_agent(name, BUTA.name)
    return marks_of(agent.probabilities(*observe_movers(states, agent.memory)), values)


def position_samples(count: int) -> list[Sample]:
    """The first `count` positions of the fair order. A sample's target lists its best moves."""
    numbers = fair_order()[:count]
    marks = {cpu: cpu_marks(cpu, numbers) for cpu in BASELINES}
    samples = []
    for row, number in enumerate(numbers.tolist()):
        turn = _turn(number)
        best_moves = [turn.move_name(one) for one in turn.actions if _marks(number, one).best[0]]
        state = shipped().states[[number]]
        (stage,) = (one for one in stages(RULES.deck_size) if one.holds(state)[0])
        metadata = {
            "position": number,
            "deal": int(shipped().games[number]),
            "tail": tail_label(stage),
            "baselines": {
                "regret_points": {cpu: POINTS * float(marks[cpu].regret[row]) for cpu in marks},
                "best_moves": {cpu: float(marks[cpu].best[row]) for cpu in marks},
            },
        }
        prompt = Narrator().prompt(turn)
        samples.append(Sample(prompt, target=best_moves, id=row + 1, metadata=metadata))
    return samples


class _Answer(NamedTuple):
    move: str  # the fallback, if the reply is unreadable
    unreadable: bool
    regret: float
    is_best: bool


@scorer(metrics=[mean_cost(), baselines("regret_points")])
def position_regret() -> Scorer:
    """The win rate that the move gives away, in points."""

    async def score(state: TaskState, target: Target) -> Score:
        answer = _answer(state)
        return Score(value=POINTS * answer.regret, answer=answer.move)

    return score


@scorer(metrics=[mean_share(), baselines("best_moves")])
def position_best_move() -> Scorer:
    """Whether no other move is better."""

    async def score(state: TaskState, target: Target) -> Score:
        answer = _answer(state)
        return Score(value=float(answer.is_best), answer=answer.move)

    return score


@scorer(metrics=[mean_share()])
def position_unreadable() -> Scorer:
    """Whether the reply names no legal move, or several."""

    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=float(_answer(state).unreadable))

    return score


def _answer(state: TaskState) -> _Answer:
    number = state.metadata["position"]
    turn = _turn(number)
    named = turn.read(reply_of(state.output))
    action = BUTA.fallback if named is None else named
    marks = _marks(number, action)
    return _Answer(
        move=turn.move_name(action),
        unreadable=named is None,
        regret=float(marks.regret[0]),
        is_best=bool(marks.best[0]),
    )


def _turn(number: int) -> Turn:
    return Turn.of(BUTA, shipped().states[number], seat=0, memory="perfect")


def _marks(number: int, action: int) -> Marks:
    return marks_of(_CERTAIN[[action]], shipped().values[[number]])
