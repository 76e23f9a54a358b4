"""Solving layer after layer, from the empty tail upwards, on all cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

import numpy as np
from loky import cpu_count

from pigpen.core.memory import require_memory
from pigpen.solver.buta.general import OnProgress
from pigpen.solver.buta.suit_count.layout import BYTES_A_POSITION, BySuit, LayerLayout, stage_size
from pigpen.solver.buta.suit_count.stage import scratch_bytes, solve_stage

Item = TypeVar("Item")
Result = TypeVar("Result")

NO_LAYER = np.empty(0, np.int16)  # what lies below the layer of the empty tail


def solve_layers(
    layout: LayerLayout, progress: OnProgress = lambda _: None
) -> Iterator[np.ndarray]:
    """Every layer in turn. A flip is the only way to the layer below, so two are held at a time."""
    layer = NO_LAYER
    for tail_size in range(len(layout.layer_sizes)):
        layer = solve_layer(layout, tail_size, layer, progress)
        yield layer


def solve_to_hold(layout: LayerLayout, tail_sizes: range) -> dict[int, np.ndarray]:
    """The layers of these tail sizes, as slices of one array.

    The system gets one large array back when it is freed. Given many smaller ones, the allocator
    keeps hundreds of megabytes for each thread that has solved a table.
    """
    sizes = [layout.layer_sizes[tail_size] for tail_size in tail_sizes]
    slices = np.split(np.empty(sum(sizes), np.int16), np.cumsum(sizes)[:-1])
    held = dict(zip(tail_sizes, slices, strict=True))
    layer = NO_LAYER
    for tail_size in range(tail_sizes.stop):
        layer = solve_layer(layout, tail_size, layer, out=held.get(tail_size))
    return held


def solve_layer(
    layout: LayerLayout,
    tail_size: int,
    below: np.ndarray,
    progress: OnProgress = lambda _: None,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """The layer with `tail_size` cards in the tail, given the one with a card fewer."""
    layer = np.empty(layout.layer_sizes[tail_size], np.int16) if out is None else out
    stop = Event()

    def solve(seen: BySuit) -> int:
        solve_stage(layout, seen, layer, below, stop)
        return stage_size(seen)

    # The stages of a layer are independent. With the largest first, the threads finish together.
    stages = sorted(layout.stages[tail_size], key=stage_size, reverse=True)
    with ThreadPoolExecutor(cpu_count()) as pool:
        try:
            for positions in pool.map(solve, stages):
                progress(positions)
        finally:
            stop.set()  # After Ctrl-C, the running stages end with their current sweep.
            pool.shutdown(cancel_futures=True)
    return layer


def on_all_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in threads. That pays for functions that release the GIL, as compression does."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(function, items))


def check_memory(layout: LayerLayout, *, all_layers: bool = False, extra_bytes: int = 0) -> None:
    """Refuse a solve that would run out of memory."""
    rules = layout.rules
    positions = layout.positions if all_layers else layout.most_in_two_layers
    most_stages = max(len(stages) for stages in layout.stages)
    threads = min(cpu_count(), most_stages)
    require_memory(
        f"solving {rules.suits} suits by {rules.ranks} ranks",
        positions * BYTES_A_POSITION + threads * scratch_bytes(rules.ranks) + extra_bytes,
    )
