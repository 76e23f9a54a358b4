import json
import os
import shutil

import filelock
import numpy as np
import pytest

import pigpen
from pigpen.solver.buta.states import observe_movers
from pigpen.solver.buta.suit_count import folder as folders
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import move_values
from tests.play.helpers import RELEASED
from tests.solver.decks import suit_only, turns

RULES = suit_only(4, 4)
FLAGS = ["--match", "suit", "--suits", 4, "--ranks", 4]


@pytest.fixture
def kept(tmp_path):
    SolutionFolder(tmp_path / "kept", RULES).complete()
    return tmp_path / "kept"


@pytest.fixture
def solved(monkeypatch):
    """The tail sizes of the layers that get solved for a folder."""
    sizes, solve_layer = [], folders.solve_layer

    def noting(layout, tail_size, *others):
        sizes.append(tail_size)
        return solve_layer(layout, tail_size, *others)

    monkeypatch.setattr(folders, "solve_layer", noting)
    return sizes


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def test_a_folder_gives_the_values_that_memory_does(kept):
    states = turns(RULES)
    from_memory = move_values(observe_movers(states)[0])
    assert np.array_equal(SolutionFolder.open(kept).move_values(states), from_memory, True)


def test_the_command_says_how_much_disk_it_takes_and_solves_once(tmp_path, pigpen_command, solved):
    first = pigpen_command("solve", *FLAGS, "--keep", tmp_path / "new", "--json")
    assert "of disk" in first.err
    assert solved == list(range(17))
    again = pigpen_command("solve", "--keep", tmp_path / "new", "--json")
    assert solved == list(range(17))
    assert json.loads(again.out) == json.loads(first.out) == pigpen.solve(**RULES.options())


def test_a_killed_solve_goes_on_where_it_stopped(kept, solved):
    whole = contents(kept)
    for tail_size in range(6, 17):
        (kept / f"tail-{tail_size:02}.layer").unlink()
    (kept / ".0123.part").write_bytes(b"half a layer")
    with pytest.raises(pigpen.InputError, match="unfinished"):
        pigpen.load_agent(f"perfect:keep={kept}")
    pigpen.solve(keep=kept)
    assert solved == list(range(6, 17))
    assert contents(kept) == whole


def layer(folder, tail_size):
    return (folder / f"tail-{tail_size:02}.layer").read_bytes()


def with_offsets(content, change):
    """The layer with other offsets. The last offset says where they begin."""
    place = int.from_bytes(content[-12:-4], "little")
    offsets = np.frombuffer(content[place:-4], "<i8")
    assert len(offsets) > 4
    return content[:place] + change(offsets).tobytes() + content[-4:]


DAMAGE = {
    "empty": lambda content, _: b"",
    "halved": lambda content, _: content[: len(content) // 2],
    "an offset short": lambda content, _: content[:-8],
    "an offset long": lambda content, _: content + bytes(8),
    "zeroed": lambda content, _: content[:200] + bytes(len(content) - 400) + content[-200:],
    "offsets repeated": lambda content, _: with_offsets(
        content, lambda old: np.concatenate([old[:2], old[:2], old[4:]])
    ),
    "another layer": lambda _, folder: layer(folder, 4),
    "another deck": lambda *_: layer(RELEASED / "solution", 3),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_layer_is_named_and_then_repaired_whatever_its_date(kept, solved, damage):
    whole, path = contents(kept), kept / "tail-03.layer"
    observations = observe_movers(turns(RULES))[0]
    move_values(observations, kept)
    dated = path.stat()
    path.write_bytes(DAMAGE[damage](path.read_bytes(), kept))
    os.utime(path, ns=(dated.st_atime_ns, dated.st_mtime_ns - 10**9))
    with pytest.raises(pigpen.InputError, match=r"tail-03\.layer is missing or damaged"):
        move_values(observations, kept)
    pigpen.solve(keep=kept)
    assert solved == [3]
    assert contents(kept) == whole


@pytest.mark.slow
def test_no_cut_and_no_flipped_bit_gives_a_wrong_value(kept):
    file = SolutionFolder.open(kept).layers[3]
    content, values, refused = file.path.read_bytes(), file.read(), 0
    places = [*range(90), *range(90, len(content), 1999), *range(-90, 0)]
    damaged = [content[:-cut] for cut in range(1, 41)]
    for place in places:
        damaged.append(flipped := bytearray(content))
        flipped[place] ^= 1 << place % 8
    for version, one in enumerate(damaged):
        file.path.write_bytes(one)
        os.utime(file.path, (version, version))
        assert not file.is_intact()
        for start in range(0, file.size, 8192):  # A block at a time, so that no error hides one.
            positions = np.arange(start, file.size)[:8192:64]
            try:
                assert np.array_equal(file[positions], values[positions])
            except pigpen.InputError:
                refused += 1
    assert refused > len(damaged)


def test_opening_a_folder_reads_no_layer(kept, monkeypatch):
    monkeypatch.setattr(folders.LayerFile, "_open", lambda _: pytest.fail("It was read."))
    assert SolutionFolder.open(kept).solves(RULES)


def test_a_damaged_manifest_is_mended_without_solving_again(kept, solved, refusal):
    whole = contents(kept)
    (kept / "solution.json").write_text('{"format": 1, "sui')
    assert "delete it" in refusal("solve", "--keep", kept)
    (kept / "solution.json").unlink()
    assert "holds other files" in refusal("solve", *FLAGS, "--after-take", "again", "--keep", kept)
    pigpen.solve(keep=kept, **RULES.options())
    assert (solved, contents(kept)) == ([], whole)


def assert_still_holds(new, old):
    """Keys may have been added."""
    if isinstance(old, dict):
        for key, part in old.items():
            assert_still_holds(new[key], part)
    elif isinstance(old, list):
        for parts in zip(new, old, strict=True):
            assert_still_holds(*parts)
    else:
        assert new == pytest.approx(old, abs=1e-12)


def test_a_released_solution_gives_its_review_and_needs_no_mending(tmp_path, solved, monkeypatch):
    kept = shutil.copytree(RELEASED / "solution", tmp_path / "kept")
    monkeypatch.setattr("pigpen.solver.buta.values._solve_whole", None)
    review = pigpen.review(RELEASED / "replays" / "buta-solved.json", keep=kept)
    stored = json.loads((RELEASED / "review.json").read_text())
    assert (stored.pop("format"), review["format"]) == (1, 2)
    assert_still_holds(review, stored)
    SolutionFolder.open(kept).complete()
    assert solved == []


def test_a_folder_is_never_used_for_anything_else(kept, tmp_path, refusal):
    whole = contents(kept)
    assert "not for" in refusal("solve", *FLAGS, "--after-take", "again", "--keep", kept)
    assert "holds other files" in refusal("solve", *FLAGS, "--keep", tmp_path)
    assert "not a folder" in refusal("solve", *FLAGS, "--keep", kept / "solution.json")
    assert "kept only with" in refusal("solve", "--keep", tmp_path / "general")
    assert "holds no solution" in refusal("bench", f"perfect:keep={tmp_path}")
    with pytest.raises(pigpen.InputError, match="ranks=4, not for"):
        move_values(observe_movers(turns(suit_only(4, 13)))[0], kept)
    assert contents(kept) == whole


def test_a_newer_format_is_refused(kept, refusal):
    (kept / "solution.json").write_text('{"format": 2}')
    assert "upgrade Pigpen" in refusal("solve", "--keep", kept)


def test_a_full_disk_is_refused_before_anything_is_written(tmp_path, monkeypatch, refusal):
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "1.0 kB is free" in refusal("solve", *FLAGS, "--keep", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_two_processes_do_not_solve_in_one_folder(kept):
    (kept / "tail-16.layer").unlink()
    with filelock.FileLock(kept / ".lock"), pytest.raises(pigpen.InputError, match="another"):
        pigpen.solve(keep=kept)


def test_perfect_plays_from_a_folder(kept, monkeypatch):
    def win_rate(name):
        return pigpen.evaluate(name, "buta", "safe", 200, **RULES.options())["win_rate"]

    from_memory = win_rate("perfect")
    monkeypatch.setattr("pigpen.solver.buta.values._solve_whole", None)
    assert win_rate(f"perfect:keep={kept}") == from_memory > 0.8


@pytest.mark.slow
def test_perfect_plays_from_a_folder_in_other_processes(kept, pigpen_command):
    names = f"perfect:keep={kept}", "safe"
    flags = [*FLAGS, "--players", 2, "--games", 40, "--workers", 2, "--out", kept.parent / "out"]
    result = json.loads(pigpen_command("tournament", *names, *flags, "--json").out)
    assert [agent["agent"] for agent in result["agents"]] == list(names)
