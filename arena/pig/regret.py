"""The part `regret` of the registration of Pig. It measures the first deal of each game."""

from pigpen.agents.agent import Agent
from pigpen.agents.pig.plans import Problem, model_and_values
from pigpen.agents.pig.policies import BY_NAME
from pigpen.games.options import Rules
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig.limits import why_no_plan
from pigpen.solver.pig.regret import RegretMeter

OPPONENT = "greedy"


def has_solution(name: str) -> bool:
    return name.lower() in BY_NAME


def why_not(table: Rules) -> str | None:
    assert isinstance(table, PigRules)
    return why_no_plan(table)


def meter(opponent: Agent, table: Rules, games: int) -> RegretMeter:
    assert isinstance(table, PigRules)
    return RegretMeter(*model_and_values(Problem.at(table, opponent.name)), games)
