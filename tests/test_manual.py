"""The manual's snippets run, and its links are real."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

from tests.arena.helpers import MEMORY, shrink_suite
from tests.jobs.in_process import jobs_in_this_process
from tests.train.runs import TINY, flags

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
# What is added to a README command to make it quick.
SHORTER = {
    "train": flags(TINY),
    "train buta-quick": flags({"steps": 1, "table.ranks": 3}),
    "bench": ["--games", "40"],
    "tournament": ["--games", "40", "--workers", "1"],
    "play": ["--terminal"],
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


# The programs of libraries.md need other libraries, so `make test-libraries` runs them.
TESTED_APART = "libraries.md", "comparing.md", "sharing.md", "tutorial.md"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.name not in TESTED_APART],
    ids=lambda p: p.name,
)
@pytest.mark.filterwarnings("error:.*Masked actions are replaced")
def test_python_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", script := ModuleType("page"))
    script.SHORT = {"steps": 1, "table.ranks": 3}
    shrink_suite(monkeypatch, MEMORY, ranks=(2, 3), deals=10)
    for block in blocks(page, "python"):
        # `make test-libraries` runs the README's training at its full length.
        short = block.replace("learn(1_000_000)", "learn(1)")
        short = short.replace('"steps": 1_000_000', '"steps": 1, "table.ranks": 3')
        short = short.replace('train("buta-quick")', 'train("buta-quick", changes=SHORT, games=2)')
        exec(compile(short, page.name, "exec"), vars(script))
    assert "pigpen" in vars(script)


@pytest.mark.slow
def test_the_page_on_comparing_ends_in_its_figure_and_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "".join(blocks(ROOT / "docs" / "comparing.md", "python"))
    for long, short in {
        '600_000, 250, {"players": 2}': '1500, 250, {"players": 2, "ranks": 3, "max_turns": 60}',
        "changes=changes": "changes=TINY | changes, games=20",
        '"points": 6, "games": 1000': '"points": 2, "games": 20',
        "games=2000": "games=20",
    }.items():
        assert long in program
        program = program.replace(long, short)
    with jobs_in_this_process():
        exec(program, names := {"TINY": TINY})
    result, seeds = names["result"], {"Actor-critic": 3, "PPO": 3, "champion-v1": 1}
    assert {one["name"]: one["seeds"] for one in result["methods"]} == seeds
    curves = {one["method"] for one in result["curves"] if len(one["steps"]) > 1}
    assert curves == {"Actor-critic", "PPO"}
    assert {one["measure"] for one in result["curves"]} == {result["title"]}
    assert "| Actor-critic | 3 |" in Path("runs/paper/table.md").read_text()
    assert Path("runs/paper/curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_readmes_commands_run(pigpen_command, tmp_path, monkeypatch):
    """The lines that install are `.ci/install`'s and the Makefile's to try."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda *_: "")
    monkeypatch.setattr("pigpen.cli.train._GAMES_AFTERWARDS", 40)
    commands = re.findall(r"(?:^|&& )pigpen (.*)", "".join(blocks(PAGES[0], "sh")), re.MULTILINE)
    assert len(commands) >= 6
    for command in commands:
        words = shlex.split(command, comments=True)
        shorter = SHORTER.get(" ".join(words[:2]), SHORTER.get(words[0], []))
        shorter = [] if "--suite" in words else shorter
        ran = pigpen_command(*words, *shorter)
        assert (command, ran.status) == (command, 0), ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
