"""A person against CPUs at the terminal, for any game."""

import contextlib
import itertools
import os
import textwrap
from pathlib import Path

from pigpen.core.errors import InputError
from pigpen.core.text import printable
from pigpen.envs.replay import save_replay
from pigpen.play.live_game import LiveGame, warns_of
from pigpen.play.terminal import words
from pigpen.play.terminal.parts import terminal_part
from pigpen.play.terminal.screen import Screen

YOU = 0
# Some tables can stall for ever, so the person gets the prompt back after this many steps.
_MOST_STEPS_UNASKED = 2000
_COMMANDS = """\
  save [FILE]   save a replay of the game so far
  help          show this again
  quit          leave"""


class TerminalTable:
    """The person has seat 0. The game is saved to `save_to` however it ends."""

    def __init__(self, live: LiveGame, save_to: Path | None = None) -> None:
        self._live, self._match, self._save_to = live, live.match, save_to
        self._table = self._match.table
        self._part = terminal_part(self._match.game)
        self._names = ["You", *(f"CPU{seat}" for seat in range(1, self._table.players))]
        self._last_saved = save_to
        self._screen = Screen()

    def play(self) -> None:
        if self._save_to:
            save_replay(self._match, self._save_to)  # A bad path fails before the game, not after.
        try:
            self._welcome()
            self._play_to_the_end()
        except EOFError:
            self._screen.say("You left before the end of the game.")
        finally:
            if self._save_to:
                self._save(self._save_to)

    def _welcome(self) -> None:
        self._screen.say(f"{self._match.game.title}: {self._table.label()}", "bold")
        seats = zip(self._names, self._live.seats, strict=True)
        lineup = [(name, agent) for name, agent in seats if agent is not None]
        for agent in dict.fromkeys(agent for _, agent in lineup):
            names = ", ".join(name for name, seated in lineup if seated is agent)
            warning = " (not trained for this table)" * warns_of(agent, self._table)
            self._screen.say(f"{names}: {agent.name}{warning}")
        self._help()
        self._screen.say()

    def _help(self) -> None:
        self._screen.say(f"\n{self._part.help_text(self._table)}\n{_COMMANDS}", "dim")

    def _play_to_the_end(self) -> None:
        describe_events, unasked = self._match.game.renderer().describe_events, 0
        while not self._match.over:
            view = self._match.view(YOU)
            if told := describe_events(view, self._table, self._names):
                self._screen.show(told)
                self._screen.pause()
            if not self._live.people_to_move:
                self._live.step({})
                continue
            if self._part.has_choice(view) or unasked >= _MOST_STEPS_UNASKED:
                self._show_board()
                move, unasked = self._ask(), 0
            else:
                move, unasked = self._part.usual_move(view)[0], unasked + 1
            self._live.step({YOU: move})
        self._screen.show(describe_events(self._match.view(YOU), self._table, self._names), "bold")
        self._show_board()
        self._screen.say(f"Game over. --seed {self._match.record.seed} deals it again.")

    def _show_board(self) -> None:
        self._screen.show(["", *self._part.board(self._match.view(YOU), self._table, self._names)])

    def _ask(self) -> int:
        """The person's move. Quitting counts as the end of the input."""
        usual_move, usual_name = self._part.usual_move(self._match.view(YOU))
        while True:
            line = self._screen.ask(f"Your move [Enter: {usual_name}]")
            try:
                move = self._interpret(line) if words.split(line) else usual_move
            except InputError as error:
                self._screen.show(textwrap.wrap(str(error), 78), "yellow")
                continue
            if move is not None:
                return int(move)

    def _interpret(self, line: str) -> int | None:
        """The move that `line` names, or `None` once it has been carried out as a command."""
        typed = words.split(line)
        move: int | None = self._part.read_move(typed, self._match.view(YOU), self._table)
        if move is not None:
            return move
        if len(typed) == 1 and typed[0] in words.QUIT:
            raise EOFError
        if typed[0] in words.HELP:
            self._help()
            self._show_board()
        elif typed[0] == "save":
            self._save(self._path_named("".join(line.split(maxsplit=1)[1:]).strip("'\"")))
        else:
            raise InputError(words.not_understood(typed, [*self._part.MOVE_WORDS, "save"]))
        return None

    def _path_named(self, name: str) -> Path:
        """Where `save` writes: never over a file that this game did not write itself."""
        if not name:
            fresh = (
                Path(f"{self._match.game.name}-{number}.json") for number in itertools.count(1)
            )
            return self._last_saved or next(path for path in fresh if not os.path.lexists(path))
        if printable(name) != name:
            raise InputError("A file name cannot hold control characters.")
        path = Path(name)
        with contextlib.suppress(
            RuntimeError
        ):  # `~name` is kept as it is if there is no such user.
            path = path.expanduser()
        if os.path.lexists(path) and path not in (self._last_saved, self._save_to):
            raise InputError(f"{path} exists already. Choose another name.")
        return path

    def _save(self, path: Path) -> None:
        save_replay(self._match, path)
        self._last_saved = path
        self._screen.say(f"Saved to {path}. 'pigpen replay' shows it.")
