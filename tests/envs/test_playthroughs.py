import json

import pytest

from tests.envs.playthroughs import FOLDER, RECORDED, playthrough


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_game_plays_the_same(name):
    lines = (FOLDER / f"{name}.jsonl").read_text().splitlines()
    assert playthrough(name, (json.loads(line)[1] for line in lines[2:])) == lines
