"""The results as the manual's tables and chart."""

import io
import math
import statistics
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from benchmarks.speed.duel import GOAL
from benchmarks.speed.stepping import SIZES
from benchmarks.speed.subjects import GAMES
from pigpen.core.markdown import markdown_table
from pigpen.envs.registry import get_game

Part = dict[str, Any]


class Line(NamedTuple):
    key: str
    label: str
    peers: tuple[str, ...] = ()  # what one of ours is compared with


GROUPS = {
    "A learner against CPUs, in 1,024 games": [
        *(
            Line(
                f"{game} {interface} {encoding}",
                f"{title}, {interface}, {encoding}",
                ("pufferlib",),
            )
            for interface in ("make_vec", "make_vec_env")
            for encoding in ("cards", "relative")
            for game, title in (("buta", "Buta no Shippo"), ("pig", "Pig"))
        ),
        *(
            Line(
                f"{game} jax {encoding}",
                f"{title}, JAX, {encoding}",
                ("pufferlib", f"{game} make_vec {encoding}"),
            )
            for encoding in ("cards", "relative")
            for game, title in (("buta", "Buta no Shippo"), ("pig", "Pig"))
        ),
        Line("pufferlib", "PufferLib tripletriad"),
    ],
    "Every seat, in 1,024 games": [
        Line("buta batch", "Buta no Shippo, all seats", ("pufferlib", "pgx")),
        Line("pig batch", "Pig, all seats", ("pufferlib", "pgx")),
        Line("pufferlib", "PufferLib tripletriad"),
        Line("pgx", "Pgx leduc_holdem"),
    ],
    "One game, a move at a time from Python": [
        Line("buta aec", "Buta no Shippo, AEC", ("openspiel", "leduc")),
        Line("pig aec", "Pig, AEC", ("openspiel", "leduc")),
        Line("openspiel", "OpenSpiel crazy_eights"),
        Line("rlcard", "RLCard uno"),
        Line("leduc", "PettingZoo leduc_holdem"),
    ],
    "One game, a tick at a time from Python": [
        Line("pig parallel", "Pig, parallel", ("rps",)),
        Line("rps", "PettingZoo rps"),
    ],
}
LINES = {line.key: line for lines in GROUPS.values() for line in lines}
TRAINERS = {
    "stock": "Stock MaskablePPO",
    "ppo": "`ppo`",
    "mappo": "`mappo`",
    "mappo 2 threads": "`mappo`, two threads",
    "network": "The bare network",
    "td": "`td`",
}


def tables(parts: dict[str, Part]) -> str:
    sections = []
    for name, (title, rows) in _SECTIONS.items():
        if name in parts:
            titles, *body = rows(parts[name]["figures"])
            sections.append(f"## {title}\n\n{markdown_table(titles, body)}")
    setups = dict.fromkeys(f"Measured on {part['machine']}." for part in parts.values())
    versions = {name: v for part in parts.values() for name, v in part["versions"].items()}
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    return "\n\n".join([f"{' '.join(setups)} Versions: {listed}.", *sections])


def _one_core(found: Part) -> Iterator[Iterable[str]]:
    yield "Environment", "Numbers in an observation", "Steps a second", "Times a peer"
    measured = [line for line in LINES.values() if line.key in found]
    for key, label, peers in measured:
        rate = found[key]["rate"]
        ratios = ", ".join(
            f"{rate / found[peer]['rate']:.2f}× {_short_name(peer)}"
            for peer in peers
            if peer in found
        )
        yield label, str(found[key]["observation_size"]), _rounded(rate), ratios


def _short_name(key: str) -> str:
    return "make_vec" if "make_vec" in key else LINES[key].label.split()[0]


def _sizes(found: Part) -> Iterator[Iterable[str]]:
    yield "Nanoseconds a step", *(f"{size:,} games" for size in SIZES), "Bytes a game"
    for game, by_size in found.items():
        times = (f"{by_size[str(size)]['nanoseconds']:.0f}" for size in SIZES)
        yield get_game(game).title, *times, _rounded(by_size[str(SIZES[-1])]["bytes_per_game"])


def _start_up(found: Part) -> Iterator[Iterable[str]]:
    yield "A new process", "Seconds", "The first time on a machine"
    for game in GAMES:
        label = f"`import pigpen` and a first step of {get_game(game).title}"
        yield label, f"{found[f'{game} warm']:.2f}", f"{found[f'{game} cold']:.1f}"
    yield "`pigpen --help`", f"{found['help']:.2f}", ""


def _training(found: Part) -> Iterator[Iterable[str]]:
    def cell(rates: dict[str, float], key: str) -> str:
        if key not in rates:
            return ""
        ratios = (
            f"{rates[key] / rates['stock']:.1f}× stock, {rates[key] / rates['network']:.0%} of bare"
        )
        return f"{_rounded(rates[key])} ({ratios})"

    yield "Steps a second", *(get_game(game).title for game in found)
    for key, label in TRAINERS.items():
        yield label, *(cell(rates, key) for rates in found.values())
    yield "An export, in seconds", *(f"{rates['export']:.1f}" for rates in found.values())


def _duel(found: Part) -> Iterator[Iterable[str]]:
    times = [math.inf if seconds is None else seconds for seconds in found.values()]
    yield *(f"Seed {seed}" for seed in found), "Median"
    times.append(statistics.median(times))
    yield ("never" if seconds == math.inf else f"{seconds:.0f} s" for seconds in times)


_SECTIONS = {
    "training": ("Training", _training),
    "duel": (f"`buta-duel`, from the command to {GOAL:.0%} against `safe`", _duel),
    "one-core": ("Stepping on one core", _one_core),
    "sizes": ("Batch size", _sizes),
    "start-up": ("Starting", _start_up),
}


def chart(found: Part) -> bytes:
    """Each group has a linear scale of its own, so that lengths can be compared."""
    groups = {
        title: [line for line in lines if line.key in found] for title, lines in GROUPS.items()
    }
    figure = Figure(figsize=(8, 8.6), dpi=130, layout="constrained")
    panels = figure.subplots(len(groups), height_ratios=[len(lines) for lines in groups.values()])
    for axes, (title, lines) in zip(panels, groups.items(), strict=True):
        rates = [found[line.key]["rate"] for line in lines]
        colours = ["#d6336c" if line.peers else "#adb5bd" for line in lines]
        bars = axes.barh([line.label for line in lines], rates, color=colours)
        axes.bar_label(bars, list(map(_rounded, rates)), padding=4)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], xlim=(0, 1.2 * max(rates)))
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Steps a second on one core", fontweight="bold")
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()


def _rounded(number: float) -> str:
    three_digits = float(f"{number:.3g}")
    return f"{three_digits:,.0f}"
