import pytest

from pigpen.arena.report.leaderboard import update
from pigpen.arena.report.terminal import show_suite
from pigpen.arena.suites import SUITES, get_suite, score
from pigpen.core.errors import InputError
from pigpen.jobs.cache import digest
from tests.arena.policies import PigStaller
from tests.jobs.in_process import jobs_in_this_process

PAGE = "# Mine\n\nBefore.\n\n<!-- pig-v0:start -->\nstale\n<!-- pig-v0:end -->\n\nAfter.\n"


@pytest.mark.parametrize(
    ("name", "definition", "agent", "first_deals"),
    [
        ("buta-v0", "8457255c8696c98a667fdf76", "tips", 0.2905382),
        ("pig-v0", "431a7fbc7b72b71a6ddb2e66", "balanced", 0.5889499),
        ("pig-v1", "860c3d2bac2db09e9aa1bea5", "balanced", 0.5840659),
    ],
)
def test_a_published_suite_never_changes(name, definition, agent, first_deals):
    """If this fails, scores are no longer comparable: undo the change, or add a new suite."""
    assert digest(SUITES[name]) == definition
    assert score(agent, SUITES[name]._replace(deals=10))["score"] == pytest.approx(first_deals)


def test_stalling_scores_below_greedy_on_pig_v1():
    result = score(PigStaller(), SUITES["pig-v1"]._replace(deals=30), compare="greedy")
    assert result["difference_ci"][1] < 0
    assert (result["env_id"], result["void_rate"]) == ("pigpen/pig-v1", None)


def test_pig_v0_shows_the_deals_that_a_staller_voids(capsys):
    suite = SUITES["pig-v0"]._replace(rules=({"players": 3},), opponents=("greedy",), deals=30)
    result = score(PigStaller(), suite)
    show_suite(result)
    assert result["void_rate"] == pytest.approx(0.65, abs=0.15)
    assert f"{result['void_rate']:.1%} of its deals were void" in capsys.readouterr().out


def test_a_suite_takes_any_name_for_its_rules():
    assert get_suite("PIG-V1", "Pig").game == "pig-v1"
    assert get_suite("buta-v0", "buta-v1").game == "buta"
    with pytest.raises(InputError, match="is for the game 'pig-v1'"):
        get_suite("pig-v1", "pig-v0")


@pytest.fixture
def page(tmp_path, monkeypatch):
    for name, suite in SUITES.items():
        monkeypatch.setitem(SUITES, name, suite._replace(rules=suite.rules[:2], deals=20))
    (tmp_path / "board.md").write_text(PAGE)
    with jobs_in_this_process():
        yield tmp_path / "board.md"


def test_the_leaderboard_rewrites_its_tables_and_nothing_else(page, run_folder, pigpen_command):
    odd = run_folder.rename(run_folder.with_name("a|b<i>"))
    assert pigpen_command("leaderboard", odd, "--out", page, "--workers", 1).status == 0
    text = page.read_text()
    pig, buta = text.split("After.\n")
    assert pig.startswith(PAGE[: PAGE.index("stale")])
    assert "stale" not in pig
    assert f"**{score('balanced', SUITES['pig-v0'])['score']:.1%}**" in pig
    assert pig.index("| balanced |") < pig.index("| random |")
    assert r"a\|b\<i\>" in pig
    assert "| tips |" in buta
    assert "| search |" not in buta
    assert r"a\|b" not in buta.partition("## pig-v1")[0]
    assert "Void deals" in pig
    assert "Void deals" not in buta
    update(page, [str(odd)])
    assert page.read_text() == text


def test_the_leaderboard_keeps_the_others_when_an_agent_fails(page, policies):
    assert list(update(page, ["policies:raises", "policies:Dice"], "pig-v0")) == ["policies:raises"]
    assert "| policies:Dice |" in page.read_text()
    with pytest.raises(InputError, match="say with --suite"):
        update(page, ["policies:Dice"])


def test_a_page_with_a_marker_missing_is_left_alone(page):
    page.write_text(broken := PAGE.replace("<!-- pig-v0:end -->", ""))
    with pytest.raises(InputError, match="once each"):
        update(page)
    assert page.read_text() == broken
