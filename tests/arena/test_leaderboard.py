import json
import shutil
from pathlib import Path

import pytest

import pigpen
from pigpen.arena.leaderboard import update as updating
from pigpen.arena.leaderboard.entries import EntryFolder
from pigpen.arena.leaderboard.page import read_page, with_entries
from pigpen.arena.leaderboard.update import update
from pigpen.arena.suites import all_suites, get_suite
from pigpen.core.errors import InputError
from tests.arena.helpers import MEMORY, shrink_suite, swap_suite, write_model
from tests.arena.policies import Counter, Eager
from tests.jobs.in_process import jobs_in_this_process

SHIPPED = Path(__file__).parents[2] / "docs" / "results.md"
TEXT = "# Mine\n\nBefore.\n\n<!-- pig-v1:start -->\nstale\n<!-- pig-v1:end -->\n\nAfter.\n"
PAGE = Path("board.md")
TRIO = {"players": 3}


@pytest.fixture
def board(tmp_path, monkeypatch):
    """Work beside a page, with tiny suites, and with only the CPUs that follow a rule."""
    monkeypatch.chdir(tmp_path)
    swap_suite(monkeypatch, get_suite("buta-exact-v0"), [])
    swap_suite(monkeypatch, get_suite("pig-exact-v0"), [])
    shrink_suite(monkeypatch, MEMORY, ranks=(2,), deals=10)
    duel = {"players": 2, "ranks": 4}
    shrink_suite(monkeypatch, "buta-v1", rules=(duel,), opponents=("safe", "flip"), deals=5)
    shrink_suite(monkeypatch, "pig-v1", rules=(TRIO,), opponents=("greedy", "watcher"), deals=20)
    entrants = updating._entrants

    def without_champions(*arguments):
        return [one for one in entrants(*arguments) if not one.name.startswith("champion")]

    monkeypatch.setattr(updating, "_entrants", without_champions)
    PAGE.write_text(TEXT)
    with jobs_in_this_process():
        yield


def rows(name):
    return [line for line in PAGE.read_text().splitlines() if line.startswith(f"| {name} |")]


def send(result, file="theirs.json"):
    Path(file).write_text(json.dumps(result))
    return file


def test_the_shipped_page_is_what_its_stored_results_give():
    text = read_page(SHIPPED, [])
    for name in ("buta-v1", "buta-exact-v0", MEMORY, "pig-v1", "pig-exact-v0"):
        folder = EntryFolder(SHIPPED.with_suffix("") / name, all_suites()[name])
        assert with_entries(text, all_suites()[name], folder, SHIPPED) == text
        for entry in folder.entries:
            assert pigpen.load_agent(entry.name, entry.suite.game).model_hash == entry.model_hash
    assert "| perfect | perfect | **50.0%** |" in text
    assert "| memory-gru | recent |" in text
    assert "no stored result" not in text


def test_a_second_name_of_a_built_in_model_needs_no_row_of_its_own():
    text, suite = read_page(SHIPPED, []), get_suite("pig-v1")
    section = text.partition("<!-- pig-v1:start -->")[2].partition("<!-- pig-v1:end -->")[0]
    (row,) = [line for line in section.splitlines() if line.startswith("| champion |")]
    # `planner` stands in for a frozen copy, as a built-in name that has no result here.
    twin = row.replace("champion", "planner", 1).rsplit("|", 2)[0] + "|"
    folder = EntryFolder(SHIPPED.with_suffix("") / suite.name, suite)
    assert with_entries(text.replace(row, f"{row}\n{twin}"), suite, folder, SHIPPED) == text


def test_it_rewrites_its_tables_and_nothing_else(board, pigpen_command):
    odd = write_model(Path("a|b<i>/cpu.onnx"), "pig", {"players": 4}).parent
    assert pigpen_command("leaderboard", odd, "--out", PAGE).status == 0
    pig, buta = PAGE.read_text().split("After.\n")
    assert pig.startswith(TEXT[: TEXT.index("stale")])
    assert "stale" not in pig
    assert f"**{pigpen.evaluate('balanced', suite='pig-v1')['score']:.1%}**" in rows("balanced")[0]
    assert pig.index("| balanced |") < pig.index("| random |")
    assert pigpen.load_agent(odd).model_hash[:8] in rows(r"a\|b\<i\>")[0]
    assert r"a\|b" in pig.partition("Trained for other tables")[2]
    parts = pigpen.evaluate("tips", suite="buta-v1")["opponents"]
    assert "| {:.1%} | {:.1%} |".format(*(one["win_rate"] for one in parts)) in buta
    assert ("| search |" in buta, r"a\|b" in buta) == (False, False)
    at_any_table, against_perfect = buta.split(f"## {MEMORY}")
    assert ("| memory-gru |" in at_any_table, "| memory-gru |" in against_perfect) == (False, True)


def test_earlier_entrants_stay_and_no_model_plays_twice(board, monkeypatch):
    write_model(Path("first.onnx"), "pig", TRIO, 1)
    update(PAGE, ["first.onnx"], "pig-v1")
    Path("first.onnx").rename("copy.onnx")
    write_model(Path("first.onnx"), "pig", TRIO, 2)
    update(PAGE, ["first.onnx"], "pig-v1")
    assert len(set(rows("first.onnx"))) == 2
    before = PAGE.read_text()
    monkeypatch.setattr(updating, "score", None)
    assert update(PAGE, ["copy.onnx"], "pig-v1") == {}
    assert PAGE.read_text() == before


def test_a_built_in_cpu_plays_again_after_an_upgrade(board):
    update(PAGE, [], "pig-v1")
    stored = Path("board/pig-v1/greedy.json")
    fresh = stored.read_text()
    stored.write_text(json.dumps(json.loads(fresh) | {"pigpen": "0.0.1", "truncated": 7}))
    update(PAGE, [], "pig-v1")
    assert (stored.read_text(), len(rows("greedy"))) == (fresh, 1)


def test_another_labs_result_gives_the_row_that_playing_would(board, pigpen_command):
    model = write_model(Path("theirs.onnx"), "pig", TRIO)
    update(PAGE, [str(model)], "pig-v1")
    played = PAGE.read_text()
    printed = pigpen_command("bench", model, "--suite", "pig-v1", "--json").out
    Path("theirs.json").write_text(printed, "utf-16")  # As PowerShell saves what is redirected.
    model.unlink()
    shutil.rmtree("board")
    PAGE.write_text(TEXT)
    for _ in range(2):
        assert pigpen_command("leaderboard", "theirs.json", "--out", PAGE).status == 0
        assert PAGE.read_text() == played


def test_a_result_without_a_hash_and_a_later_one_with_it_are_one_row(board):
    result = pigpen.evaluate(write_model(Path("m.onnx"), "pig", TRIO), suite="pig-v1")
    released = {key: value for key, value in result.items() if key != "model_hash"}
    update(PAGE, [send(released)])
    update(PAGE, ["m.onnx", "theirs.json"], "pig-v1")
    (row,) = rows("m.onnx")
    assert result["model_hash"][:8] in row


def test_both_sides_of_a_comparison_enter_and_none_displaces_a_built_in_cpu(board):
    def greedy(observation, mask):
        return mask.argmax()

    update(PAGE, [send(pigpen.evaluate(greedy, suite="pig-v1", compare=Eager()))])
    assert (len(set(rows("greedy"))), len(rows("Eager"))) == (2, 1)


def test_a_search_is_not_taken_for_the_model_that_guides_it(board):
    result = pigpen.evaluate("safe", suite="buta-v1") | {"model_hash": "0123456789abcdef"}
    names = ["a.onnx", "search:model=a.onnx", "search:model=b.onnx", "search:simulations=9"]
    update(PAGE, [send(result | {"agent": name}, f"{at}.json") for at, name in enumerate(names)])
    assert [len(rows(name)) for name in names] == [1, 1, 0, 1]


def test_a_senders_name_stays_text(board):
    name = "../<!-- pig-v1:end -->|\n[x](y)"
    update(PAGE, [send(pigpen.evaluate("greedy", suite="pig-v1") | {"agent": name})])
    first = PAGE.read_text()
    update(PAGE, [], "pig-v1")
    assert PAGE.read_text() == first
    assert rows(r"../\<!-- pig-v1:end --\>\|\\n\[x\](y)")
    assert {file.parent for file in Path("board").rglob("*.json")} == {Path("board/pig-v1")}


def test_rows_without_a_stored_result_are_kept_until_their_agent_is_entered(board):
    far = "some/folder/of/experiments/and/so/on/mine.onnx"
    write_model(Path(far), "pig", TRIO)
    update(PAGE, [far], "pig-v1")
    # A released Pigpen wrote these columns but the last, and stored nothing.
    lines = PAGE.read_text().splitlines()
    lines = [line.rsplit("|", 2)[0] + "|" if line.startswith("|") else line for line in lines]
    (mine,) = [line for line in lines if "mine.onnx" in line]
    lost = r"| lab\|b | seen | **99.0%** | 98.0% to 99.9% | 1% | 2% | none | 0 | 0 |"
    PAGE.write_text("\n".join(lines).replace(mine, f"{mine}\n{lost}"))
    shutil.rmtree("board")
    for _ in range(2):
        update(PAGE, [], "pig-v1")
        assert PAGE.read_text().partition("no stored result")[2].count(f"\n{mine}\n{lost}\n") == 1
        assert len(rows("greedy")) == 1
    update(PAGE, [far], "pig-v1")
    assert (PAGE.read_text().count("mine.onnx"), rows(r"lab\|b")) == (1, [lost])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"kind": "bench"}, "not a suite's result"),
        ({"format": 2}, "newer than this Pigpen"),
        ({"suite": "buta-memory-v0"}, "use 'buta-memory-v1'"),
        ({"suite": None}, "unknown suite"),
        ({"env_id": "pigpen/pig-v0"}, "measure the agent again"),
        ({"agent": 7}, "agent must be a valid string"),
        ({"memory": "| x"}, "unknown memory"),
        ({"model_hash": "`"}, "model_hash"),
        ({"score": float("nan")}, "score must be a finite number"),
        ({"score": 0.01}, "not the mean win rate"),
        ({"matchups": []}, "not the suite's tables"),
        ({"compare": {}}, "agent is missing"),
    ],
)
def test_a_bad_result_is_refused_before_anything_is_written(changes, cause, board, refusal):
    file = send(pigpen.evaluate("greedy", suite="pig-v1") | changes)
    line = refusal("leaderboard", file, "--out", PAGE)
    assert (cause in line, file in line) == (True, True), line
    assert (PAGE.read_text(), Path("board").exists()) == (TEXT, False)


def test_the_others_are_entered_when_an_agent_fails(board, policies):
    assert list(update(PAGE, ["policies:raises", "policies:Dice"], "pig-v1")) == ["policies:raises"]
    update(PAGE, ["policies:Dice"], "pig-v1")
    assert len(rows("policies:Dice")) == 1
    with pytest.raises(InputError, match="say with --suite"):
        update(PAGE, ["policies:Dice"])


def test_a_bad_place_is_refused_before_any_game(board, monkeypatch):
    monkeypatch.setattr(updating, "run_jobs", None)
    Path("board").write_text("mine")
    for page, cause in (PAGE, "cannot make the folder"), (Path("board"), "does not end in .md"):
        with pytest.raises(InputError, match=cause):
            update(page, [], "pig-v1")
    PAGE.write_text(broken := TEXT.replace("<!-- pig-v1:end -->", ""))
    with pytest.raises(InputError, match="once each"):
        update(PAGE)
    assert (PAGE.read_text(), Path("board").read_text()) == (broken, "mine")


def test_less_regret_ranks_higher_and_an_agent_with_a_state_is_refused(policies, monkeypatch):
    shutil.copytree(SHIPPED.with_suffix("") / "buta-exact-v0", "board/buta-exact-v0")
    monkeypatch.setattr(updating, "_is_up_to_date", lambda *_: True)
    update(PAGE, [], "buta-exact-v0")
    regret = pigpen.evaluate("safe", suite="buta-exact-v0")["regret"]
    assert f"| safe | table | **{100 * regret:.3f}** |" in PAGE.read_text()
    assert PAGE.read_text().index("| champion |") < PAGE.read_text().index("| safe |")
    with pytest.raises(InputError, match="remembers earlier turns"):
        update(PAGE, [f"policies:{Counter.__name__}"], "buta-exact-v0")
