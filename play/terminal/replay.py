"""Stepping through a replay at the terminal."""

from itertools import islice

from pigpen.envs.match import Record
from pigpen.envs.replay import count_steps, replay_steps
from pigpen.play.terminal import words
from pigpen.play.terminal.screen import Screen

_HELP = "Enter: next step. b: back. A number: that step. end: the last. quit: leave."


def step_through(record: Record) -> None:
    """Show one step for each Enter. At the end of the input, show all that are left."""
    screen, text, last = Screen(), record.game.renderer().text, count_steps(record)
    screen.say(f"{record.game.title}: {record.table.label()}", "bold")
    for seat, name in enumerate(record.agents):
        screen.say(f"player_{seat}: {name or 'a person'}")
    screen.say(_HELP, "dim")
    steps, shown, asking = replay_steps(record), -1, True
    wanted: int | None = 0
    while wanted is not None and wanted <= last:
        if wanted <= shown:  # A move cannot be undone, so going back replays from the start.
            steps, shown = replay_steps(record), -1
        match, shown = next(islice(steps, wanted - shown - 1, None)), wanted
        screen.show(["", *text(match.view(None), record.table).splitlines()])
        if shown == last and not match.over:
            screen.say("The replay ends here, before the end of the game.")
        try:
            wanted = _ask(screen, shown, last) if asking else shown + 1
        except EOFError:
            wanted, asking = shown + 1, False


def _ask(screen: Screen, shown: int, last: int) -> int | None:
    """The step to show next, or `None` to leave."""
    while True:
        typed = words.split(
            screen.ask(f"Step {shown} of {last}{' [Enter: leave]' * (shown == last)}")
        )
        if not typed or typed[0] in ("next", "n"):
            return shown + 1
        if typed[0] in ("back", "b"):
            return max(shown - 1, 0)
        if typed[0] in ("end", "e"):
            return last
        if typed[0] in words.QUIT:
            return None
        if (number := words.read_number(typed)) is not None:
            return min(number, last)
        known = typed[0] in words.HELP
        screen.say(_HELP if known else words.not_understood(typed, ["next", "back", "end"]), "dim")
