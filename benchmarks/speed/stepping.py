"""The parts that time environments."""

import os
import statistics
import sys
import tracemalloc
from collections.abc import Callable, Mapping
from functools import partial
from time import perf_counter
from typing import Any

from pettingzoo.env_registry.exceptions import FailedToImport

from benchmarks.speed import peers
from benchmarks.speed.subjects import (
    GAMES,
    Subject,
    aec_loop,
    against_cpus,
    against_cpus_in_jax,
    against_cpus_in_sb3,
    all_seats,
    parallel_loop,
)

ROUNDS = 9
SIZES = 1024, 10_000, 100_000

SUBJECTS: dict[str, Callable[[], Subject]] = {
    "buta batch": partial(all_seats, "buta"),
    "pig batch": partial(all_seats, "pig"),
    "pufferlib": peers.pufferlib_triple_triad,
    "pgx": peers.pgx_leduc_holdem,
    **{
        f"{game} {interface} {encoding}": partial(subject, game, encoding)
        for interface, subject in {
            "make_vec": against_cpus,
            "make_vec_env": against_cpus_in_sb3,
            "jax": against_cpus_in_jax,
        }.items()
        for encoding in ("cards", "relative")
        for game in GAMES
    },
    "buta aec": partial(aec_loop, "pigpen/buta-v1", encoding="cards"),
    "pig aec": partial(aec_loop, "pigpen/pig-v1", encoding="cards"),
    "openspiel": peers.openspiel_crazy_eights,
    "rlcard": peers.rlcard_uno,
    "leduc": partial(aec_loop, "classic/leduc_holdem-v4"),
    "pig parallel": partial(parallel_loop, "pigpen/pig-v1", encoding="cards"),
    "rps": partial(parallel_loop, "classic/rps-v2"),
}


def one_core(seconds: float) -> dict[str, Any]:
    keep_to_one_core()
    subjects = {}
    for name, make in SUBJECTS.items():
        try:
            subjects[name] = make()
        except (ImportError, FailedToImport) as error:
            print(f"Leaving out {name} ({error}). 'make speed' installs it.", file=sys.stderr)
    return {
        name: {"rate": rate, "observation_size": subjects[name].observation_size}
        for name, rate in race(subjects, seconds).items()
    }


def sizes(seconds: float) -> dict[str, Any]:
    keep_to_one_core()
    found = {}
    for game in GAMES:
        all_seats(game, 1, settling=1)  # Loading the kernels takes memory too.
        subjects, memory = {}, {}
        for size in SIZES:
            tracemalloc.start()
            subjects[str(size)] = all_seats(game, size, settling=60)
            memory[str(size)] = tracemalloc.get_traced_memory()[1] / size
            tracemalloc.stop()
        found[game] = {
            size: {"nanoseconds": 1e9 / rate, "bytes_per_game": memory[size]}
            for size, rate in race(subjects, seconds).items()
        }
    return found


def race(subjects: Mapping[str, Subject], seconds: float) -> dict[str, float]:
    """Median steps a second. The subjects take turns, so a slow spell hits them all alike."""
    for subject in subjects.values():
        subject.play()  # This may compile.
    rounds = [
        {name: _rate(subject, seconds / ROUNDS) for name, subject in subjects.items()}
        for _ in range(ROUNDS)
    ]
    return {name: statistics.median(rates[name] for rates in rounds) for name in subjects}


def _rate(subject: Subject, seconds: float) -> float:
    """The subject's steps a second, over at least one lap and about that many seconds."""
    until = perf_counter() + seconds
    laps = [subject.play()]
    while perf_counter() < until:
        laps.append(subject.play())
    return sum(steps for steps, _ in laps) / sum(spent for _, spent in laps)


def keep_to_one_core() -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
