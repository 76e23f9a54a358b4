import numpy as np
import pytest
from PIL import Image

from pigpen.envs.replay import replay_steps
from pigpen.play import gif, load_replay, save_replay
from tests.play.helpers import FIXTURES, cpu_game


def pictures(record):
    render = record.game.renderer()
    return [render.picture(match.view(None), record.table) for match in replay_steps(record)]


def wrong_pixels(animation, frame, picture):
    animation.seek(frame)
    gaps = np.abs(np.asarray(animation.convert("RGB"), int) - np.asarray(picture))
    return (gaps.max(axis=2) > 40).sum()


def test_each_frame_shows_its_step(tmp_path, pigpen_command):
    ran = pigpen_command("replay", FIXTURES / "buta-1.json", "--gif", tmp_path / "game.gif")
    assert "30 frames" in ran.out
    expected = pictures(load_replay(FIXTURES / "buta-1.json"))
    with Image.open(tmp_path / "game.gif") as animation:
        assert (animation.n_frames, animation.info["loop"]) == (30, 0)
        for frame in 0, 1, 14, 29:
            assert wrong_pixels(animation, frame, expected[frame]) < 100
            assert wrong_pixels(animation, frame, expected[frame - 1]) > 1000


def test_a_long_game_is_thinned_but_keeps_its_end(tmp_path, pigpen_command, monkeypatch):
    monkeypatch.setattr(gif, "MAX_FRAMES", 4)
    ran = pigpen_command("replay", FIXTURES / "pig-1.json", "--gif", tmp_path / "game.gif")
    assert "4 frames, evenly spaced over 110 steps" in ran.out
    *_, match = replay_steps(load_replay(FIXTURES / "pig-1.json"))
    end = match.game.renderer().picture(match.view(None), match.table)
    with Image.open(tmp_path / "game.gif") as animation:
        assert animation.n_frames == 4
        assert wrong_pixels(animation, 3, end) < 100


@pytest.fixture
def unplayed(tmp_path):
    save_replay(cpu_game("pig").match, tmp_path / "game.json")
    return tmp_path / "game.json"


def test_a_game_without_moves_is_one_frame(unplayed, tmp_path):
    assert gif.write_gif(load_replay(unplayed), tmp_path / "game.gif") == 1
    with Image.open(tmp_path / "game.gif") as animation:
        assert animation.n_frames == 1


def test_a_gif_replaces_only_one_that_was_made_here(unplayed, tmp_path, refusal, pigpen_command):
    Image.new("RGB", (4, 4)).save(tmp_path / "holiday.gif")
    for file in unplayed, tmp_path / "holiday.gif":
        before = file.read_bytes()
        assert f"would overwrite {file}" in refusal("replay", unplayed, "--gif", file)
        assert file.read_bytes() == before
    for _ in range(2):
        assert "1 frame." in pigpen_command("replay", unplayed, "--gif", tmp_path / "new.gif").out
