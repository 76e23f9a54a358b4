import json
import runpy
import sys
from pathlib import Path

import pytest

from pigpen.arena.buta.exact.positions import RULES

EXAMPLE = Path(__file__).parents[2] / "examples" / "solved_prompts.py"


@pytest.fixture
def write_prompts(tmp_path, monkeypatch):
    def run(*arguments):
        out = tmp_path / "prompts.jsonl"
        monkeypatch.setattr(sys, "argv", ["", "--out", str(out), *map(str, arguments)])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
        return [json.loads(line) for line in out.read_text("utf-8").splitlines()]

    return run


def test_each_prompt_is_whole_and_has_a_reward_for_every_legal_move(write_prompts):
    lines = write_prompts("--games", 3, "--ranks", 3)
    prompts = [line["prompt"][0]["content"] for line in lines]
    assert len(set(prompts)) == len(prompts) > 3
    for prompt, line in zip(prompts, lines, strict=True):
        assert prompt.count("The deck has 12 cards") == prompt.count("Legal moves") == 1
        assert prompt.endswith(f"Legal moves: {', '.join(line['rewards'])}.")
        assert -1 <= min(line["rewards"].values()) < max(line["rewards"].values()) == 0


def test_the_deck_of_the_suite_is_refused(write_prompts):
    with pytest.raises(SystemExit):
        write_prompts("--ranks", RULES.ranks)
