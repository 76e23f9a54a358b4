"""Stepping through a replay at the terminal."""

from itertools import islice, zip_longest

from pigpen.envs.match import Match, Record
from pigpen.envs.replay import count_steps, replay_steps
from pigpen.envs.text.reading import read_number, split
from pigpen.play.terminal import words
from pigpen.play.terminal.screen import Screen

_HELP = "Enter: next step. b: back. A number: that step. end: the last. quit: leave."


class _Cursor:
    """A place in a replay."""

    _step: int

    def __init__(self, record: Record) -> None:
        self._record = record
        self._rewind()

    def go_to(self, step: int) -> Match:
        if step < self._step:  # A move cannot be undone, so going back replays from the start.
            self._rewind()
        for match in islice(self._steps, step - self._step):
            self._match = match
        self._step = step
        return self._match

    def _rewind(self) -> None:
        self._steps = replay_steps(self._record)
        self._match = next(self._steps)
        self._step = 0


def step_through(record: Record) -> None:
    """Show one step for each Enter. At the end of the input, show all that are left."""
    screen, renderer = Screen(), record.game.renderer()
    _introduce(screen, record)
    cursor, last = _Cursor(record), count_steps(record)
    step, input_has_ended = 0, False
    while step <= last:
        match = cursor.go_to(step)
        screen.show(["", *renderer.text(match.view(None), record.table).splitlines()])
        if step == last and not match.over:
            screen.say("The replay ends here, before the end of the game.")
        try:
            wanted = step + 1 if input_has_ended else _ask(screen, step, last)
        except EOFError:
            wanted, input_has_ended = step + 1, True
        if wanted is None:
            return
        step = wanted


def _introduce(screen: Screen, record: Record) -> None:
    screen.say(f"{record.game.title}: {record.table.label()}", "bold")
    for seat, (name, model_hash) in enumerate(zip_longest(record.agents, record.model_hashes)):
        model = f" (model {model_hash})" if model_hash else ""
        unnamed = "a person" if seat in record.people else "the learner"
        screen.say(f"player_{seat}: {name or unnamed}{model}")
    screen.say(_HELP, "dim")


def _ask(screen: Screen, shown: int, last: int) -> int | None:
    """The step to show next, or `None` to leave."""
    prompt = f"Step {shown} of {last}"
    if shown == last:
        prompt += " [Enter: leave]"
    while True:
        typed = split(screen.ask(prompt))
        if not typed or typed[0] in ("next", "n"):
            return shown + 1
        if typed[0] in ("back", "b"):
            return max(shown - 1, 0)
        if typed[0] in ("end", "e"):
            return last
        if typed[0] in words.QUIT:
            return None
        if (number := read_number(typed)) is not None:
            return min(number, last)
        if typed[0] in words.HELP:
            screen.say(_HELP, "dim")
        else:
            screen.say(words.not_understood(typed, ["next", "back", "end"]), "dim")
