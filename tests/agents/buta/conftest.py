import numpy as np
import pytest

from pigpen.envs.buta.game import GAME
from pigpen.envs.engine import Engine
from pigpen.envs.seating import Seating
from pigpen.games.table import TRUNCATED


@pytest.fixture
def play_games():
    """Play with one agent a seat. Gives seat 0's shares, the openers and which were cut short."""

    def play(table, agents, games):
        engine = Engine(GAME, table, games)
        engine.reset(engine.all_rows(), 0, None)
        seating = Seating(GAME, agents, np.tile(range(table.players), (games, 1)))
        seating.play_out(engine)
        assert not seating.illegal.any()
        states = engine.states
        return engine.win_shares()[:, 0], states["first"], states["status"] == TRUNCATED

    return play
