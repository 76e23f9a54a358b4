"""A person against CPUs at the terminal, for any game."""

import textwrap
from pathlib import Path

from pigpen.core.errors import InputError
from pigpen.envs.spec import View
from pigpen.envs.text.reading import split
from pigpen.play.live_game import LiveGame, warns_of
from pigpen.play.terminal import words
from pigpen.play.terminal.parts import terminal_part
from pigpen.play.terminal.saving import Saver
from pigpen.play.terminal.screen import WIDTH, Screen

YOU = 0
# Some games can stall for ever, so the person gets the prompt back after this many steps.
_MOST_STEPS_UNASKED = 2000
_COMMANDS = """\
  save [FILE]   save a replay of the game so far
  help          show this again
  quit          leave"""


class TerminalSession:
    """The person has seat 0. The game is saved to `save_to` however it ends."""

    def __init__(self, live: LiveGame, save_to: Path | None = None) -> None:
        self._live = live
        self._match = live.match
        self._table = live.match.table
        self._part = terminal_part(live.match, YOU)
        self._names = ["You", *(f"CPU{seat}" for seat in range(1, self._table.players))]
        self._save_to = save_to
        self._saver = Saver(live.match.record)
        self._screen = Screen()

    def play(self) -> None:
        if self._save_to:
            self._saver.start(self._save_to)  # A bad path fails before the game, and not after it.
        try:
            self._welcome()
            self._play_to_the_end()
        except EOFError:
            self._screen.say("You left before the end of the game.")
        finally:
            if self._save_to:
                self._say_saved(self._saver.save(self._save_to))

    @property
    def _view(self) -> View:
        return self._match.view(YOU)

    def _welcome(self) -> None:
        self._screen.say(f"{self._match.game.title}: {self._table.label()}", "bold")
        seats = list(zip(self._names, self._live.seats, strict=True))
        for agent in dict.fromkeys(agent for _, agent in seats if agent is not None):
            names = ", ".join(name for name, seated in seats if seated is agent)
            warning = " (not trained for this table)" if warns_of(agent, self._table) else ""
            self._screen.say(f"{names}: {agent.name}{warning}")
        self._help()
        self._screen.say()

    def _help(self) -> None:
        self._screen.say(f"\n{self._part.help_text(self._table)}\n{_COMMANDS}", "dim")

    def _play_to_the_end(self) -> None:
        steps_unasked = 0
        while not self._match.over:
            if events := self._last_events():
                self._screen.show(events)
                self._screen.pause()
            if not self._live.people_to_move:
                self._live.step({})
                continue
            if self._part.has_choice(self._view) or steps_unasked >= _MOST_STEPS_UNASKED:
                self._show_board()
                move = self._ask()
                steps_unasked = 0
            else:
                move, _ = self._part.usual_move(self._view)
                steps_unasked += 1
            self._live.step({YOU: move})
        self._screen.show(self._last_events(), "bold")
        self._show_board()
        self._screen.say(f"Game over. --seed {self._match.record.seed} deals it again.")

    def _last_events(self) -> list[str]:
        return self._match.game.renderer().describe_events(self._view, self._table, self._names)

    def _show_board(self) -> None:
        self._screen.show(["", *self._part.board(self._view, self._table, self._names)])

    def _ask(self) -> int:
        """The person's move. Quitting counts as the end of the input."""
        usual_move, usual_name = self._part.usual_move(self._view)
        while True:
            line = self._screen.ask(f"Your move [Enter: {usual_name}]")
            try:
                move = self._interpret(line) if split(line) else usual_move
            except InputError as error:
                self._screen.show(textwrap.wrap(str(error), WIDTH), "yellow")
                continue
            if move is not None:
                return int(move)

    def _interpret(self, line: str) -> int | None:
        """The move that `line` names, or `None` once it has been carried out as a command."""
        typed = split(line)
        move = self._part.read_move(typed, self._view, self._table)
        if move is not None:
            return move
        if len(typed) == 1 and typed[0] in words.QUIT:
            raise EOFError
        if typed[0] in words.HELP:
            self._help()
            self._show_board()
        elif typed[0] == "save":
            # The name is taken from the line itself, since `typed` has lost its case and its dots.
            _, *rest = line.split(maxsplit=1)
            name = rest[0].strip("'\"") if rest else ""
            self._say_saved(self._saver.save_as(name) if name else self._saver.save())
        else:
            raise InputError(words.not_understood(typed, [*self._part.MOVE_WORDS, "save"]))
        return None

    def _say_saved(self, path: Path) -> None:
        self._screen.say(f"Saved to {path}. 'pigpen replay' shows it.")
