"""A position of Buta no Shippo as a value, for users' own search."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from pigpen.core.errors import InputError, brief, pick, whole_number
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import count, each
from pigpen.envs.buta.kernels import REWARDS
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, compare, deck_of, give_turn, legal, put_down, win_share
from pigpen.games.cards import CARDS, NAMES, NO_CARD, members
from pigpen.games.options import MAX_LIMIT
from pigpen.games.state import all_seats
from pigpen.solver.buta.limits import refuse_unknown_options
from pigpen.solver.buta.states import observe, rebuild

# A position is rebuilt from the options that this class of rules has.
_DEFAULT_TABLE = ButaRules.parse({})


class Position:
    """Where every card of a game of Buta no Shippo is, and whose turn it is.

    Use it for a search of your own. The tail is a set, so its order cannot leak into the search.
    Make a position with `start` or `from_observation`. Cards have the ids of the cards encoding,
    0 to 53, and the action that plays a card has the card's id.

    Positions are immutable and hashable, and are equal when their rules, mover and cards are. They
    count no turns, so bound the depth of your search, and score endless play as a draw.

    Attributes:
        FLIP: The action that flips a card from the tail, which is 54.

    Example:
        >>> from pigpen import Position
        >>> position = Position.start(players=2, suits=2, ranks=2)
        >>> position = position.after(Position.FLIP, 0).after(Position.FLIP, 1)
        >>> position.mover, position.returns("cards")[0]
        (0, 0.0)
        >>> position.flip_outcomes()
        [(13, 0.5), (14, 0.5)]
    """

    __slots__ = ("_state",)
    FLIP = FLIP

    def __init__(self, state: bytes) -> None:
        if not isinstance(state, bytes) or len(state) != BUTA.state.itemsize:
            raise InputError("make a position with Position.from_observation or Position.start")
        self._state = state

    @classmethod
    def start(cls, first: int = 0, **rules: Any) -> Self:
        """Make the position before the first flip.

        Args:
            first: The seat that opens.
            **rules: The game's rule options, except `max_turns`.

        Returns:
            The position with the whole deck in the tail.

        Raises:
            InputError: An option is unknown or out of range, or there is no such seat.

        Example:
            >>> from pigpen import Position
            >>> Position.start(first=2, players=3).mover
            2
        """
        if "max_turns" in rules:
            raise InputError("a position has no max_turns; count the turns in your search")
        table = ButaRules.parse(rules)
        refuse_unknown_options(table, "Position")
        states = np.zeros(1, BUTA.state)
        table.write(states)
        states["tail"] = states["deck"] = deck_of(table.suits, table.ranks, table.jokers)
        states["top"], states["limit"] = NO_CARD, MAX_LIMIT
        _give_turn(states, whole_number("first", first, 0, table.players - 1))
        return cls(states.tobytes())

    @classmethod
    def from_observation(cls, observation: Any, seat: int = 0, mover: int | None = None) -> Self:
        """Make the position of a running game from what one seat observes.

        An observation tells neither whose it is nor whose turn it is. By default the observer is
        called seat 0, and is to move.

        Args:
            observation: A vector, or a dict with the key "observation", from an environment with
                `memory="perfect"` and `encoding="cards"`.
            seat: The seat that observes.
            mover: The seat that is to move. By default it is the observer.

        Returns:
            The position, with the rules that the observation names.

        Raises:
            InputError: It is not such an observation of a running game, or it is a dict whose mask
                is empty and `mover` is not given.

        Example:
            >>> from pigpen import Position
            >>> position = Position.start(first=1)
            >>> Position.from_observation(position.observation(1), seat=1) == position
            True
        """
        refuse_unknown_options(_DEFAULT_TABLE, "Position")
        if isinstance(observation, Mapping) and "observation" in observation:
            if mover is None and not np.any(observation.get("action_mask", True)):
                raise InputError(
                    "the action mask is empty, so the game is over or it is another seat's turn; "
                    "say whose with mover="
                )
            observation = observation["observation"]
        states = rebuild(_one_observation(observation))
        players = int(states["players"][0])
        seat = whole_number("seat", seat, 0, players - 1)
        mover = seat if mover is None else whole_number("mover", mover, 0, players - 1)
        # In the rebuilt game the observer is seat 0.
        states["hands"][0, :players] = np.roll(states["hands"][0, :players], seat)
        _give_turn(states, mover)
        return cls(states.tobytes())

    @property
    def players(self) -> int:
        """The number of seats."""
        return int(self._states["players"][0])

    @property
    def mover(self) -> int | None:
        """The seat whose turn it is, or `None` once the game is over."""
        return None if self.is_terminal else int(self._states["mover"][0])

    @property
    def is_terminal(self) -> bool:
        """Whether the game is over, which it is once the tail is empty."""
        return not self._states["tail"][0]

    def legal_actions(self) -> list[int]:
        """List the mover's moves.

        Returns:
            The cards that it may play, lowest first, and then `FLIP`. A finished game has none.

        Example:
            >>> from pigpen import Position
            >>> Position.start().legal_actions()
            [54]
        """
        return members(_legal(self._states))

    def flip_outcomes(self) -> list[tuple[int, float]]:
        """List what a flip may turn up.

        Returns:
            A pair `(card, probability)` for each card in the tail, lowest first.

        Example:
            >>> from pigpen import Position
            >>> Position.start(players=2, suits=2, ranks=2).flip_outcomes()
            [(0, 0.25), (1, 0.25), (13, 0.25), (14, 0.25)]
        """
        cards = members(self._states["tail"][0])
        return [(card, 1 / len(cards)) for card in cards]

    def after(self, action: int, card: int | None = None) -> Self:
        """Play one turn.

        Args:
            action: One of `legal_actions`.
            card: For a flip, the card that turns up, which is one of `flip_outcomes`.

        Returns:
            The next position. This one stays as it is.

        Raises:
            InputError: The game is over, the action is not legal, or `card` does not suit it.

        Example:
            >>> from pigpen import Position
            >>> Position.start().after(Position.FLIP, 0).mover
            1
        """
        if self.is_terminal:
            raise InputError("the game is over")
        action = whole_number("an action", action, 0, FLIP)
        if not _contains(_legal(self._states), action):
            raise InputError(
                f"action {action} ({BUTA.actions[action]}) is not legal; "
                f"the legal actions are {self.legal_actions()}"
            )
        if action == FLIP:
            action = self._flipped(card)
        elif card is not None:
            raise InputError(f"only a flip takes a card, and action {action} is not one")
        states = self._copy()
        _put_down(states, action)
        return type(self)(states.tobytes())

    def returns(self, reward: str = "place") -> tuple[float, ...]:
        """Add up each seat's rewards from the start of the game to here.

        Args:
            reward: One of the environment's rewards: "place", "win" or "cards". The first two are
                0 until the game is over.

        Returns:
            A total for each seat.

        Raises:
            InputError: There is no such reward.

        Example:
            >>> from pigpen import Position
            >>> position = Position.start(players=2, suits=2, ranks=2)
            >>> for card in 0, 1, 13, 14:
            ...     position = position.after(Position.FLIP, card)
            >>> position.returns("win")
            (0.5, -0.5)
        """
        reward = pick("reward", reward, REWARDS)
        place, win, cards = np.zeros((3, self.players))
        _returns(self._states, place, win, cards)
        totals = {"place": place, "win": win, "cards": cards}
        return tuple(totals[reward].tolist())

    def observation(self, seat: int, memory: str = "perfect") -> dict[str, np.ndarray]:
        """Observe the position as a seat would, for example to ask an agent about it.

        Args:
            seat: The seat that observes.
            memory: Any memory level but "recent", since a position has no earlier moves.

        Returns:
            The arrays "observation" and "action_mask", as PettingZoo gives them.

        Raises:
            InputError: There is no such seat or memory level.

        Example:
            >>> from pigpen import Position
            >>> int(Position.start().observation(0)["action_mask"].sum())
            1
        """
        seat = whole_number("seat", seat, 0, self.players - 1)
        observations, masks = observe(self._copy(), np.array([seat]), BUTA.layout.memory(memory))
        return {"observation": observations[0], "action_mask": masks[0]}

    def _copy(self) -> np.ndarray:
        return np.frombuffer(bytearray(self._state), BUTA.state)

    @property
    def _states(self) -> np.ndarray:
        """A read-only array of this one game, which is what the kernels take."""
        return np.frombuffer(self._state, BUTA.state)

    def _flipped(self, card: int | None) -> int:
        if card is None:
            raise InputError("a flip needs the card that turns up: one of flip_outcomes()")
        card = whole_number("a card", card, 0, CARDS - 1)
        if not _contains(self._states["tail"][0], card):
            raise InputError(f"card {card} ({NAMES[card]}) is not in the tail")
        return card

    def __eq__(self, other: object) -> bool:
        return self._state == other._state if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._state)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._state,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        def names(cards: int) -> str:
            return f"[{' '.join(NAMES[card] for card in members(cards))}]"

        game = self._states[0]
        hands = " ".join(map(names, game["hands"][: self.players]))
        top = None if game["top"] == NO_CARD else NAMES[game["top"]]
        return (
            f"<Position mover={self.mover} hands={hands} top={top} "
            f"pile={names(game['pile'])} tail={names(game['tail'])}>"
        )


def _contains(bits: int, member: int) -> bool:
    return bool((bits >> member) & 1)


def _one_observation(observation: Any) -> np.ndarray:
    """Check a user's observation, and return it as a batch of one."""
    size = BUTA.layout.sizes["perfect"]
    try:
        array = np.asarray(observation)
    except ValueError:  # A ragged list gets the same message as any other wrong thing.
        array = np.asarray(None)
    is_numeric = array.dtype.kind in "biuf"
    if array.shape != (size,) or not is_numeric:
        given = f"shape {array.shape}" if is_numeric else brief(observation)
        raise InputError(
            f"a position needs one {BUTA.title} observation of {size} numbers, from an environment "
            f"with memory='perfect' and the cards encoding, not {given}"
        )
    if not np.isin(array, range(CARDS + 1)).all():
        raise InputError(f"an observation holds whole numbers from 0 to {CARDS}")
    return array.astype(np.int8)[None]


@kernel
def _give_turn(states: np.ndarray, seat: int) -> None:
    give_turn(states[0], seat)


@kernel
def _legal(states: np.ndarray) -> int:
    return legal(states[0], states[0].mover)


@kernel
def _put_down(states: np.ndarray, card: int) -> None:
    """Play a turn and forget how it went, so that equal positions have equal bytes."""
    game = states[0]
    put_down(game, card)
    game.clock = game.under = 0
    game.last_seat = game.last_card = game.last_taken = game.last_returned = 0
    if not game.tail:
        game.mover = 0


@kernel
def _returns(states: np.ndarray, place: np.ndarray, win: np.ndarray, cards: np.ndarray) -> None:
    game = states[0]
    for seat in each(all_seats(game)):
        cards[seat] = -count(game.hands[seat]) / 52
        if not game.tail:
            fewer, level = compare(game, seat)
            place[seat] = (game.players - 1 - 2 * fewer - level) / (game.players - 1)
            win[seat] = win_share(game, seat) - 1 / game.players
