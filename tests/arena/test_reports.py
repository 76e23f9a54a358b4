import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

import pigpen
from pigpen.arena.report import terminal
from pigpen.arena.report.names import with_short_names
from pigpen.arena.results import read_result
from pigpen.arena.tournament.folder import save
from pigpen.core import progress
from tests.jobs.in_process import jobs_in_this_process

STORED = Path(__file__).parent / "fixtures" / "tournament-1"
NAME = '=1+1,"<script src=x>[bold]\x1b[2J子豚'
SHOWN = NAME.replace("\x1b", r"\x1b")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= dict(attrs).keys()

    def handle_data(self, data):
        self.texts.append(data)


def stored():
    return read_result(STORED / "results.json", "tournament")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_result_of_format_1_still_makes_every_report(tmp_path):
    result = stored()
    save(result, tmp_path)
    page, first = Page(tmp_path / "report.html"), result["tables"][0]["matchups"][0]
    assert {"Left out", "Ratings", "Matchups", "How they play", "Learning curves"} < {*page.texts}
    assert f"{first['win_rate']:.1%}" in page.texts
    assert "greedy → watcher → greedy" in page.texts
    assert "Training steps" in page.texts
    assert not page.attributes & {"src", "href"}
    matchups = rows(tmp_path / "matchups.csv")
    assert float(matchups[0]["win_rate"]) == first["win_rate"]
    assert [row["mixed"] for row in matchups] == ["0"] * 6 + ["1"] * 3
    *rated, failed = rows(tmp_path / "ratings.csv")
    assert [float(row["rating"]) for row in rated] == [one["rating"] for one in result["agents"]]
    assert failed["problem"] == result["failures"][0]["problem"]


def test_a_folder_of_release_4a6f760_opens_and_is_played_again(tmp_path):
    folder = shutil.copytree(STORED.with_name("4a6f760") / "tournament", tmp_path / "copy")
    old, jobs = read_result(folder / "results.json", "tournament"), {*folder.glob("jobs/*")}
    save(old, tmp_path / "reports")
    assert "pigpen/pig-v0" in "".join(Page(tmp_path / "reports" / "report.html").texts)
    with jobs_in_this_process():
        new = pigpen.tournament(
            ["greedy", "watcher"], games=30, out=folder, **old["tables"][0]["rules"]
        )
    assert (new["games"], new["tables"][0]["table"]) == (old["games"], "3 players, time_up=void")
    assert new.keys() == old.keys()
    assert jobs < {*folder.glob("jobs/*")}


def test_long_paths_are_shortened_and_stay_apart():
    far = "/home/somebody/experiments/card-games"
    names = {
        f"{far}/seed-1/cpu.onnx": "…/seed-1/cpu.onnx",
        f"{far}/a/{'x' * 40}": f"…/a/{'x' * 40}",
        f"{far}/b/{'x' * 40}": f"…/b/{'x' * 40}",
        f"search:model={far}/mine.onnx": "search:model=…/mine.onnx",
        r"C:\Users\somebody\Documents\experiments\duel": r"…\experiments\duel",
        "runs/duel": "runs/duel",
    }
    assert with_short_names({"vs": [*names]})["vs"] == [*names.values()]


def test_every_report_names_the_untrained(run_folder, tmp_path, pigpen_command):
    with jobs_in_this_process():
        ran = pigpen_command(
            "tournament", run_folder, "--players", 4, "--games", 8, "--out", tmp_path
        )
    for shown in (ran.out, "\n".join(Page(tmp_path / "report.html").texts)):
        assert "子豚 run." in shown.partition("Trained for other tables")[2].splitlines()[0]
        assert str(run_folder) not in shown
        assert "pig-v1" in shown
    for name in ("matchups.csv", "ratings.csv"):
        flags = {(row["agent"], row["untrained"], row["env_id"]) for row in rows(tmp_path / name)}
        assert flags == {(str(run_folder), "1", "pigpen/pig-v1"), ("greedy", "0", "pigpen/pig-v1")}
        hashes = {row["agent"]: row["model_hash"] for row in rows(tmp_path / name)}
        assert hashes == {str(run_folder): pigpen.load_agent(run_folder).model_hash, "greedy": ""}


@pytest.mark.parametrize("replaced", ["greedy", "runs/pig"])
def test_names_stay_text(replaced, tmp_path, capsys):
    text = json.dumps(stored()).replace(f'"{replaced}"', json.dumps(NAME))
    save(json.loads(text), tmp_path)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert SHOWN in page.texts
    for name in ("matchups.csv", "ratings.csv"):
        assert "'" + SHOWN in [row["agent"] for row in rows(tmp_path / name)]
    terminal.show_tournament(json.loads(text))
    out = capsys.readouterr().out
    assert SHOWN in out
    assert "\x1b" not in out


def test_no_interval_reaches_past_0_or_100_percent(tmp_path, capsys):
    with jobs_in_this_process():
        result = pigpen.tournament(["safe", "flip"], players=2, games=20, out=tmp_path)
    terminal.show_tournament(result)
    low, high = result["tables"][0]["matchups"][0]["win_rate_ci"]
    assert (high, result["games"]) == (1, 20)
    for shown in (capsys.readouterr().out, Page(tmp_path / "report.html").texts):
        assert f"{100 * low:.1f}–100.0" in shown
        assert f"0.0–{100 - 100 * low:.1f}" in shown
        assert "Void deals" not in shown


def test_an_old_pig_result_shows_its_void_deals(tmp_path, capsys):
    result = stored()
    for matchup in result["tables"][0]["matchups"]:
        matchup["void_rate"] = 0.678 if matchup["agent"] == "watcher" else 0
    save(result, tmp_path)
    terminal.show_tournament(result)
    for shown in (capsys.readouterr().out, Page(tmp_path / "report.html").texts):
        assert "Void deals" in shown
        assert "67.8%" in shown


def test_a_lone_survivor_still_gets_a_report(policies, pigpen_command):
    with jobs_in_this_process():
        ran = pigpen_command("tournament", "policies:raises", "--workers", 1, "--out", "alone")
    assert (ran.status, "\x1b" in ran.err) == (1, False)
    assert "policies:raises" in Page(Path("alone/report.html")).texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("results.json", "[1]", "not the result of a tournament"),
        ("results.json", '{"kind": "tournament", "format": 2}', "newer than this Pigpen"),
        ("report.html", "mine", "already holds a report.html"),
    ],
)
def test_other_files_are_never_replaced(name, content, cause, tmp_path, refusal):
    (tmp_path / name).write_text(content)
    assert cause in refusal("tournament", "safe", "flip", "--out", tmp_path)
    assert (tmp_path / name).read_text() == content


def test_a_long_run_shows_progress_on_stderr(pigpen_command, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    ran = pigpen_command("bench", "greedy", "--games", 10_000, "--json")
    assert "8,192 of 10,000 games" in ran.err
    assert json.loads(ran.out)["games"] == 10_000
