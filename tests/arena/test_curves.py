"""A run's log gives the same curve however it was saved again, or a warning that says why not."""

import pytest

from pigpen.arena.report.curves import MOST_POINTS, read_curves


def curves_of(text, folder):
    (folder / "progress.csv").write_text(text, "utf-8", newline="")
    return read_curves(folder)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsteps,win_rate\r\n512,0.25\r\n1000,0.5\r\n",
        " steps , win_rate \n 512 , 0.25 \n1000, 0.5\n",
        'steps,win_rate\n512,0.25\n"1,000",0.5\n',
        'steps, win_rate\n512, 0.25\n "1,000", 0.5\n',
        "Steps,Win Rate\n512,0.25\n1000,0.5\n",
        "steps;win_rate\n512;0,25\n1.000;0,5\n",
        "steps\twin_rate\n512\t25%\n1\u00a0000\t50.0 %\n",
        "\nsteps,win_rate,,\n,,,\n512.0,0.25,,\n600,,,\n700,nan\n1.00E+03,0.5,,\n\n",
    ],
)
def test_a_log_that_was_saved_again_gives_the_same_curve(text, tmp_path, warnings_logged):
    assert curves_of(text, tmp_path) == {"win_rate": [[512, 0.25], [1000, 0.5]]}
    assert not warnings_logged.records


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps,win_rate\n512,0.25\n1,000,0.5\n", "line 3 has 3 cells under 2 titles"),
        ("steps,win_rate\n512,0.25\n1k,0.5\n", "line 3 has '1k' under 'steps'"),
        ("steps,win_rate\n512,#REF!\n", "line 2 has '#REF!' under 'win_rate'"),
        ("steps,win_rate\n512,25\n", "line 2 has a win rate of 25"),
        ("My run\nsteps,win_rate\n512,0.25\n", "must begin with a line of titles"),
        ("steps,wins\n512,0.25\n", "among them 'steps' and 'win_rate'"),
        ("", "it has no rows"),
    ],
)
def test_a_log_that_cannot_be_read_whole_gets_a_warning(text, cause, tmp_path, warnings_logged):
    assert curves_of(text, tmp_path) == {}
    assert cause in warnings_logged.text


def test_a_long_curve_is_thinned_and_keeps_its_end(tmp_path):
    lines = "".join(f"{step},0.5\n" for step in range(1234))
    curve = curves_of("steps,win_rate\n" + lines, tmp_path)["win_rate"]
    assert MOST_POINTS / 2 < len(curve) <= MOST_POINTS
    assert curve[-1] == [1233, 0.5]
