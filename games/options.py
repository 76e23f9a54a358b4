"""What the rule options of all games have in common."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from pigpen.core.errors import InputError
from pigpen.core.validation import Settings

MAX_LIMIT = 1_000_000_000


class Rules(Settings):
    """The rule options of one game. One choice of them is called a *table*.

    A game's subclass is a frozen pydantic model. Each field is an option of every environment and
    recipe, and needs a default. A field with a description also becomes a flag of the commands,
    whose help shows the description's first sentence.

    Attributes:
        players: The number of seats. A subclass gives its default and its range.
        ENDINGS: The options that say only when play ends. An agent that was trained with one
            choice of them is fit for any other.
    """

    ENDINGS: ClassVar[frozenset[str]] = frozenset()

    players: int

    @abstractmethod
    def write(self, state: np.ndarray) -> None:
        """Store `players`, and every option that the kernels read, in the games' states.

        Args:
            state: An array of the game's records, as in `state["players"] = self.players`.
        """

    @property
    def fair_share(self) -> float:
        """The win rate of each seat among equal players."""
        return 1 / self.players

    def why_no_decisions(self) -> str | None:
        """Say why there is nothing to learn at this table. Training refuses such a table.

        Returns:
            The reason, or `None` if the players have decisions to make.
        """
        return None

    def why_unknown_options(self, known: Collection[str], who: str) -> str | None:
        """Say why code that follows the rules by itself cannot be trusted with this table.

        A solver, for example, would ignore an option that was added after it was written. So it
        lists the options that it knows, and refuses a table that has any other, whatever its value.

        Args:
            known: The names of all the options that the code follows, or can safely ignore.
            who: What to call that code in the message, such as "the solver".

        Returns:
            A message that names the unknown options, or `None` if there are none.
        """
        unknown = [repr(name) for name in type(self).model_fields if name not in known]
        if not unknown:
            return None
        noun = "option" if len(unknown) == 1 else "options"
        return f"{who} does not know the rule {noun} {', '.join(unknown)}"

    def refuse_unknown_options(self, known: Collection[str], who: str) -> None:
        """Raise the message of `why_unknown_options`, if it has one.

        Args:
            known: The names of all the options that the code follows, or can safely ignore.
            who: What to call that code in the message, such as "the solver".

        Raises:
            InputError: The table has an option that is not in `known`.
        """
        if reason := self.why_unknown_options(known, who):
            raise InputError(reason)

    def same_rules(self, other: "Rules") -> bool:
        """Whether an agent that was trained at one of the tables is fit for the other."""
        return self.as_agents_see_it() == other.as_agents_see_it()

    def as_agents_see_it(self) -> dict[str, Any]:
        """The options that decide whether an agent is fit for this table."""
        return {name: value for name, value in self.options().items() if name not in self.ENDINGS}

    def options(self) -> dict[str, Any]:
        """The options that shape play, as JSON-ready data. Models and results record these."""
        return self.model_dump(mode="json")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy of this table, with the options in `changes` replaced."""
        return self.parse(self.model_dump() | dict(changes))

    def label(self) -> str:
        """The number of players and whatever differs from the default table."""
        usual = type(self).parse({}).options()
        changes = [
            f"{name}={value}"
            for name, value in self.options().items()
            if name != "players" and value != usual.get(name)
        ]
        return ", ".join([f"{self.players} players", *changes])
