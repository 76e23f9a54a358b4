import errno
import io
import sys
from types import SimpleNamespace

import pytest

from pigpen.core import progress
from pigpen.core.progress import Progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def test_a_log_gets_the_title_occasional_lines_and_the_end(clock, capsys):
    with Progress("steps", 2000, title="Training \x1b", done=1000) as bar:
        bar.update(1100, "winning 54.0%")
        clock.now = 11
        bar.advance(100)
        bar.update(2048)
    assert capsys.readouterr().err.splitlines() == [
        r"Training \x1b",
        "1,200 of 2,000 steps, winning 54.0%",
        "2,000 of 2,000 steps, winning 54.0%",
    ]


def test_a_day_of_work_leaves_a_short_log(clock, capsys):
    with Progress("games", 8640) as bar:
        for clock.now in range(0, 86400, 10):
            bar.advance()
    assert 50 < len(capsys.readouterr().err.splitlines()) < 100


def test_quick_or_hidden_work_prints_nothing(clock, capsys):
    with Progress("games", 1) as quick, Progress("steps", 1, shown=False, title="Run") as hidden:
        quick.advance()
        clock.now = 60
        hidden.advance()
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_whose_status_is_not_markup(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    with Progress("steps", 10, done=4) as bar:
        bar.update(5, "[/bold]")
    assert "4 of 10 steps" in screen.getvalue()
    assert "5 of 10 steps, [/bold]" in screen.getvalue()
    assert "━" in screen.getvalue() or "--" in screen.getvalue()


@pytest.mark.parametrize("code", [errno.EPIPE, errno.ENOSPC])
def test_a_closed_pipe_or_a_full_log_does_not_end_the_work(clock, monkeypatch, code):
    class Broken(io.StringIO):
        tries = 0

        def write(self, text):
            self.tries += 1
            raise OSError(code, "broken")

    monkeypatch.setattr(sys, "stderr", log := Broken())
    with Progress("steps", 1, title="Training") as bar:
        clock.now = 60
        bar.advance()
    assert log.tries == 3
