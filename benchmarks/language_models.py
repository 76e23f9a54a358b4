"""Measures the figures of docs/language-models.md, and writes them into that page.

python -m benchmarks.language_models cpus
python -m benchmarks.language_models tokens model

`tokens` and `model` download SmolLM2, and need transformers and accelerate.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import inspect_ai
import numpy as np
from inspect_ai.model import get_model
from scipy.stats import ttest_1samp

import pigpen
from pigpen.arena.buta.exact.positions import shipped
from pigpen.arena.buta.llm.duel import SEATS, Duel, cpu_games
from pigpen.arena.buta.llm.metrics import POINTS
from pigpen.arena.buta.llm.positions import cpu_marks, fair_order, position_samples
from pigpen.arena.buta.llm.tasks import DEFAULT_DEALS, DEFAULT_POSITIONS, games_table
from pigpen.arena.rounds import deal_seeds
from pigpen.arena.stats.intervals import Rate, clustered_interval, mean_interval
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.text.turn import Turn

PAGE = Path(__file__).parents[1] / "docs" / "language-models.md"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CPUS = ("random", "safe", "memory-gru", "champion", "perfect")
DEALS, SEED = 2000, 1  # These deals are not the task's own, whose seed is 0.
POWER, RESAMPLES, MOST_SAMPLES = 0.8, 2000, 2000


def with_interval(mean: float, interval: Any, scale: float = POINTS, unit: str = "") -> str:
    low, high = (scale * max(end, 0) for end in interval)
    return f"{scale * mean:.1f}{unit} ({low:.1f} to {high:.1f})"


def samples_to_tell(gaps: np.ndarray) -> int | None:
    """The fewest of these paired differences whose 95% interval lies above 0 four times in five."""
    rng = np.random.default_rng(0)
    for size in np.unique(np.geomspace(2, MOST_SAMPLES, 150).round().astype(int)).tolist():
        drawn = rng.choice(gaps, (RESAMPLES, size))
        varied = drawn[np.ptp(drawn, axis=1) > 0]  # The others have no interval.
        told = ttest_1samp(varied, 0, axis=1).confidence_interval().low > 0
        if told.sum() >= POWER * RESAMPLES:
            return size
    return None


def cpus() -> str:
    games = {name: cpu_games(name, games_table(), DEALS, SEED) for name in CPUS}
    regret = {name: played.regret.mean(axis=1) for name, played in games.items()}
    wins = {name: played.wins.mean(axis=1) for name, played in games.items()}
    every_position = np.arange(len(shipped().states))
    marks = {name: cpu_marks(name, every_position) for name in CPUS if name != "memory-gru"}
    default = fair_order()[:DEFAULT_POSITIONS]
    rows = []
    for name in CPUS:
        in_positions = ["–", "–"]
        if name in marks:
            lost = marks[name].regret[default]
            interval = clustered_interval(lost, shipped().games[default])
            in_positions = [
                with_interval(lost.mean(), interval),
                f"{marks[name].best[default].mean():.0%}",
            ]
        rate = Rate.of(wins[name])
        in_games = [
            with_interval(regret[name].mean(), mean_interval(regret[name])),
            with_interval(rate.value, rate.interval(), unit="%"),
        ]
        rows.append([f"`{name}`", *in_positions, *in_games])
    titles = ["CPU", "Regret a position", "Best moves", "Regret a game", "Wins"]

    def needed(gaps: np.ndarray, each: int) -> str:
        size = samples_to_tell(gaps)
        return f"over {MOST_SAMPLES * each:,}" if size is None else f"{size * each:,}"

    by_regret = needed(regret["safe"] - regret["champion"], SEATS)
    by_wins = needed(wins["champion"] - wins["safe"], SEATS)
    by_positions = needed(marks["safe"].regret - marks["champion"].regret, 1)
    return (
        f"{markdown_table(titles, rows)}\n\nTo tell `safe` from the champion takes "
        f"**{by_regret} games** by regret, {by_wins} games by wins, or {by_positions} positions."
    )


def chats(player: str, memory: str) -> list[list[dict[str, str]]]:
    """Every call of the default games, if the model plays as that CPU and names only its move."""
    agent, rng = pigpen.load_agent(player, "buta"), np.random.default_rng(0)
    calls = []
    for seed in deal_seeds(0, range(DEFAULT_DEALS)).tolist():
        for seat in range(SEATS):
            duel, chat = Duel(games_table(), seed, seat, memory), []
            while not duel.match.over:
                chat.append({"role": "user", "content": duel.prompt()})
                calls.append(list(chat))
                observation, mask = duel.match.observe(seat, agent.memory)
                (action,) = agent.choose(observation[None], mask[None], rng.random(1))
                reply = f"Move: {Turn(BUTA, agent.memory, observation, mask).move_name(action)}"
                chat.append({"role": "assistant", "content": reply})
                duel.answer(reply)
    return calls


def tokens() -> str:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def row(task: str, player: str, samples: int, calls: list[list[dict[str, str]]]) -> list[str]:
        counts = [len(ids) for ids in tokenizer.apply_chat_template(calls)["input_ids"]]
        figures = samples, len(calls), round(sum(counts), -3), round(max(counts), -1)
        return [task, player, *(f"{figure:,}" for figure in figures)]

    prompts = [
        [{"role": "user", "content": one.input}] for one in position_samples(DEFAULT_POSITIONS)
    ]
    rows = [row("`buta_positions`", "Anybody", DEFAULT_POSITIONS, prompts)]
    for memory in ("recent", "perfect"):
        for player in ("safe", "perfect"):
            task = f"`buta_games`, `memory={memory}`"
            rows.append(row(task, f"`{player}`", DEFAULT_DEALS * SEATS, chats(player, memory)))
    titles = ["Task", "Played like", "Samples", "Calls", "Input tokens", "Longest input"]
    return markdown_table(titles, rows)


def model() -> str:
    small_model = get_model(f"hf/{MODEL}", dtype="float32", do_sample=False)
    runs = {
        "pigpen/buta_positions": {"positions": 10},
        "pigpen/buta_games": {"deals": 2, "ranks": 3},
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for task, arguments in runs.items():
            replays = {"replays": folder} if "deals" in arguments else {}
            (log,) = inspect_ai.eval(
                task,
                model=small_model,
                task_args=arguments | replays,
                max_tokens=16,
                log_dir=folder,
                display="none",
            )
            assert log.results.completed_samples == log.results.total_samples
            scores = {
                score.name: {name: metric.value for name, metric in score.metrics.items()}
                for score in log.results.scores
            }
            regret = scores["regret_points"]
            flags = " ".join(f"-T {name}={value}" for name, value in arguments.items())
            rows.append(
                [
                    f"`{task} {flags}`",
                    f"{scores['unreadable']['mean']:.0%}",
                    with_interval(regret["mean"], (regret["ci_low"], regret["ci_high"]), scale=1),
                    f"{regret['random']:.1f}",
                ]
            )
    return markdown_table(["Run", "Unreadable replies", "Regret", "That of `random`"], rows)


PARTS = {"cpus": cpus, "tokens": tokens, "model": model}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    for part in parser.parse_args().parts:
        section = PARTS[part]()
        print(section)
        rewrite_section(PAGE, part, section)
