"""The rule options of Nim."""

from pydantic import Field

from pigpen.games.options import Rules

MAX_PLAYERS = 3
MAX_STICKS = 20


class NimRules(Rules):
    players: int = Field(2, ge=2, le=MAX_PLAYERS, description="The number of seats.")
    sticks: int = Field(12, ge=7, le=MAX_STICKS, description="The most sticks in a new heap.")

    def write(self, state):
        state["players"] = self.players
        state["most_sticks"] = self.sticks
