"""A language model as an agent."""

import inspect
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pigpen.agents.agent import Agent
from pigpen.agents.custom import guarded
from pigpen.agents.following.rows import row_numbers
from pigpen.core.errors import AgentError, InputError, brief, whole_number
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.spec import GameSpec
from pigpen.envs.text.conversation import Conversation, Message
from pigpen.envs.text.parts import text_part
from pigpen.envs.text.turn import Turn

MAX_CONCURRENCY = 1024

Reply = Callable[[list[Message]], str | None]


def text_agent(
    reply: Reply,
    memory: str = "seen",
    *,
    game: str | None = None,
    name: str | None = None,
    concurrency: int = 1,
) -> Agent:
    """Make an agent of a language model, which reads what `encoding="text"` shows.

    Each seat of each game has a conversation of its own. The model is not asked in a turn that has
    only one legal move, but the next message tells it of that turn. A reply that names no legal
    move, or several, counts as an illegal action, and the game's fallback is played.

    Args:
        reply: A function from the conversation so far to the model's next message. It gets a list
            of dicts with a `role` and a `content`, in which `"user"` and `"assistant"` alternate.
            It returns a string, or `None` for no text. If it raises, play stops with an
            `InputError`, so any retrying belongs inside it.
        memory: The memory level, which decides what each message tells of the past.
        game: The game that it plays. By default it plays whichever game it is seated at.
        name: What results call it. By default it is the function's name.
        concurrency: The most calls of `reply` that run at once in one process, up to 1,024. Above
            1 they run on threads.

    Returns:
        An `Agent` with a state, which `evaluate`, `tournament` and `pigpen play` can seat.

    Raises:
        InputError: `reply` is not a plain function, the game has no text or no such memory level,
            or `concurrency` is out of its range.

    Example:
        >>> import pigpen
        >>> def always_flip(messages):
        ...     return "Any card will do.\\nMove: flip"
        >>> agent = pigpen.text_agent(always_flip, memory="recent")
        >>> result = pigpen.evaluate(agent, vs="flip", games=4, players=2)
        >>> result["win_rate"], result["illegal_actions"]
        (0.5, 0)
    """
    if not callable(reply):
        raise InputError(f"reply must be a function of the chat's messages, not {brief(reply)}")
    if inspect.iscoroutinefunction(reply):
        raise InputError("reply cannot be an async function; use a plain one, with concurrency")
    if name is None:
        name = getattr(reply, "__name__", type(reply).__name__)
    elif not isinstance(name, str) or not name:
        raise InputError(f"name must be text, not {brief(name)}")
    caller = _Caller(reply, whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY))
    agent = TextAgent(name, get_game(game_names()[0] if game is None else game), memory, caller)
    agent.plays_any_game = game is None
    return agent


class _Caller:
    """Calls the user's function. All copies of an agent share one, and so share its limit."""

    def __init__(self, reply: Reply, concurrency: int) -> None:
        self._reply, self._concurrency = reply, concurrency
        self._free_calls = threading.Semaphore(concurrency)

    def replies(self, name: str, chats: Sequence[list[Message]]) -> list[str | None]:
        """A reply to each chat. A failure is reported under `name`."""
        if self._concurrency == 1:
            return [self._call(name, chat) for chat in chats]
        pool = ThreadPoolExecutor(self._concurrency, "pigpen-text")
        try:
            return list(pool.map(lambda chat: self._call(name, chat), chats))
        finally:
            # After a failure or Ctrl-C, no further call begins, and none is waited for.
            pool.shutdown(wait=False, cancel_futures=True)

    def _call(self, name: str, chat: list[Message]) -> str | None:
        with self._free_calls:
            reply = guarded(name, self._reply, chat)
        if reply is not None and not isinstance(reply, str):
            raise AgentError(name, f"returned {brief(reply)}, not the text of a reply")
        return reply

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._reply, self._concurrency)  # A semaphore cannot be pickled.


class TextAgent(Agent):
    """Its state is a conversation for each row."""

    stateful = True
    sees_forced_turns = True

    def __init__(self, name: str, game: GameSpec, memory: str, caller: _Caller) -> None:
        text_part(game)  # This refuses a game that has no text.
        super().__init__(name, game, memory)
        self._caller = caller
        self._conversations: dict[int, Conversation] = {}
        self._at_other_games: dict[str, Agent] = {}  # those that answer for it in `act_in`

    def act_in(self, env: Any, seat: str | None = None) -> Any:
        config = getattr(getattr(env, "unwrapped", env), "config", None)
        game = getattr(config, "game", self.game)
        if not self.plays_any_game or game is self.game:
            return super().act_in(env, seat)
        if game.name not in self._at_other_games:
            self._at_other_games[game.name] = self.for_game(game)
        return self._at_other_games[game.name].act_in(env, seat)

    def action_weights(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        turns = self._turns(observations, masks)
        asked = [row for row, turn in turns.items() if not turn.is_forced]
        chats = [self._conversation(row).messages(turns[row]) for row in asked]
        # No conversation changes until every call has succeeded, so a failed step can be repeated.
        replies = dict(zip(asked, self._caller.replies(self.name, chats), strict=True))
        weights = np.zeros(masks.shape, np.float32)
        for row, turn in turns.items():
            if turn.is_forced:
                self._conversation(row).skip(turn)
                weights[row, turn.actions[0]] = 1
            else:
                action = self._conversation(row).answer(turn, replies[row])
                weights[row, _masked_action(masks[row]) if action is None else action] = 1
        return weights

    def watch(self, observations: np.ndarray, masks: np.ndarray) -> None:
        for row, turn in self._turns(observations, masks).items():
            self._conversation(row).skip(turn)

    def reset(self, rows: ArrayLike) -> None:
        super().reset(rows)
        for row in row_numbers(rows).tolist():
            self._conversations.pop(row, None)

    def separate(self) -> Self:
        twin = self._copy_without_games()
        twin._conversations, twin._at_other_games = {}, {}
        return twin

    def for_game(self, game: GameSpec | None) -> Agent:
        if game is None or not self.plays_any_game:
            return self.separate()
        return TextAgent(self.name, game, self.memory, self._caller)

    def _turns(self, observations: np.ndarray, masks: np.ndarray) -> dict[int, Turn]:
        rows = np.flatnonzero(masks.any(axis=1)).tolist()
        return {row: Turn(self.game, self.memory, observations[row], masks[row]) for row in rows}

    def _conversation(self, row: int) -> Conversation:
        return self._conversations.setdefault(row, Conversation())


def _masked_action(mask: np.ndarray) -> int:
    """An action that the environment will count as illegal, and replace by the fallback.

    It is the last one, because the encoding "suits" would turn an earlier one into a legal action.
    If every action is legal, it is action 0.
    """
    return int(np.flatnonzero(mask == 0).max(initial=0))
