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
from pigpen.solver.buta.states import observe, rebuild


class Position:
    """Where every card is, and whose turn it is. The tail is a set, so its order cannot leak.

    A position is immutable and hashable, and has no turn limit. Make one with `from_observation`
    or `start`. Actions and cards have the ids of the cards encoding.
    """

    __slots__ = ("_state",)
    FLIP = FLIP

    def __init__(self, state: bytes) -> None:
        if not isinstance(state, bytes) or len(state) != BUTA.state.itemsize:
            raise InputError("make a position with Position.from_observation or Position.start")
        self._state = state

    @classmethod
    def start(cls, first: int = 0, **rules: Any) -> Self:
        """The position before the first flip. `rules` are the environment's rule options."""
        if "max_turns" in rules:
            raise InputError("a position has no max_turns; count the turns in your search")
        table, states = ButaRules.parse(rules), np.zeros(1, BUTA.state)
        table.write(states)
        states["tail"] = states["deck"] = deck_of(table.suits, table.ranks, table.jokers)
        states["top"], states["limit"] = NO_CARD, MAX_LIMIT
        _give_turn(states, whole_number("first", first, 0, table.players - 1))
        return cls(states.tobytes())

    @classmethod
    def from_observation(cls, observation: Any, seat: int = 0, mover: int | None = None) -> Self:
        """The running game that `seat` observes with `memory="perfect"` in the cards encoding.

        An observation tells neither whose it is nor whose turn it is. By default the observer is
        called seat 0, and is to move.
        """
        if isinstance(observation, Mapping) and "observation" in observation:
            if mover is None and not np.any(observation.get("action_mask", True)):
                raise InputError(
                    "the action mask is empty, so the game is over or it is another seat's turn; "
                    "say whose with mover="
                )
            observation = observation["observation"]
        states = rebuild(_one_observation(observation))
        last = int(states["players"][0]) - 1
        seat = whole_number("seat", seat, 0, last)
        states["hands"][0, : last + 1] = np.roll(states["hands"][0, : last + 1], seat)
        _give_turn(states, seat if mover is None else whole_number("mover", mover, 0, last))
        return cls(states.tobytes())

    @property
    def players(self) -> int:
        return int(self._states["players"][0])

    @property
    def mover(self) -> int | None:
        """The seat whose turn it is, or `None` once the game is over."""
        return None if self.is_terminal else int(self._states["mover"][0])

    @property
    def is_terminal(self) -> bool:
        return not self._states["tail"][0]

    def legal_actions(self) -> list[int]:
        """The cards that the mover may play, lowest first, and then `FLIP`."""
        return members(_legal(self._states))

    def flip_outcomes(self) -> list[tuple[int, float]]:
        """Each card that a flip may turn up, with its probability."""
        cards = members(self._states["tail"][0])
        return [(card, 1 / len(cards)) for card in cards]

    def after(self, action: int, card: int | None = None) -> Self:
        """The next position. A flip needs the `card` that turns up, one of `flip_outcomes`."""
        if self.is_terminal:
            raise InputError("the game is over")
        action = whole_number("an action", action, 0, FLIP)
        if not _legal(self._states) >> action & 1:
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
        """Each seat's total of the environment's `reward`, from the start of the game to here."""
        totals = np.zeros((len(REWARDS), self.players))
        _returns(self._states, *totals)
        return tuple(totals[REWARDS.index(pick("reward", reward, REWARDS))].tolist())

    def observation(self, seat: int, memory: str = "perfect") -> dict[str, np.ndarray]:
        """What `seat` observes, as PettingZoo gives it: `observation` and `action_mask`."""
        seat = whole_number("seat", seat, 0, self.players - 1)
        (seen,), (mask,) = observe(self._copy(), np.array([seat]), BUTA.layout.memory(memory))
        return {"observation": seen, "action_mask": mask}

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
        if not self._states["tail"][0] >> card & 1:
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


def _one_observation(observation: Any) -> np.ndarray:
    size = BUTA.layout.sizes["perfect"]
    try:
        array = np.asarray(observation)
    except ValueError:
        array = np.asarray(None)
    if array.shape != (size,) or array.dtype.kind not in "biuf":
        given = f"shape {array.shape}" if array.dtype.kind in "biuf" else brief(observation)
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
