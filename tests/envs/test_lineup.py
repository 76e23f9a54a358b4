import numpy as np

import pigpen
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.batch.policies import ANY_MOVE
from pigpen.envs.buta.spec import BUTA


def test_cpus_whose_rules_are_in_different_modules_each_play_their_own():
    """A house rule's CPUs sit beside those of the game that it changes."""

    def final_states(random):
        engine = Engine(BUTA, BUTA.rules(players=2, ranks=5), 20)
        engine.reset(engine.all_rows(), 0, None)
        agents = [pigpen.load_agent("safe", "buta"), random]
        Lineup(BUTA, agents, np.tile([0, 1], (20, 1))).play_out(engine)
        return engine.states.tobytes()

    own, from_elsewhere = (pigpen.load_agent("random", "buta") for _ in range(2))
    from_elsewhere.rule = ANY_MOVE._replace(number=pigpen.load_agent("flip", "buta").rule.number)
    assert final_states(from_elsewhere) == final_states(own)
