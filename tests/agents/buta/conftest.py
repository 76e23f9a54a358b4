import numpy as np
import pytest

from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.buta.spec import V0
from pigpen.games.state import TRUNCATED


@pytest.fixture
def play_games():
    """Play with one agent a seat. Gives seat 0's shares, the openers and which were cut short."""

    def play(table, agents, games):
        engine = Engine(V0, table, games)
        engine.reset(engine.all_rows(), 0, None)
        lineup = Lineup(V0, agents, np.tile(range(table.players), (games, 1)))
        lineup.play_out(engine)
        assert not lineup.illegal.any()
        states = engine.states
        return engine.win_shares()[:, 0], states["first"], states["status"] == TRUNCATED

    return play
