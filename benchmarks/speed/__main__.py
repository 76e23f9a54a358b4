"""Measure Pigpen beside its peers, and rewrite the figures in docs/speed.md."""

import argparse
import contextlib
import json
import multiprocessing
import os
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from benchmarks.speed import duel, report, start_up, stepping, training
from pigpen.core.errors import InputError, check_format, pick
from pigpen.core.files import read_json, write_atomically
from pigpen.core.markdown import rewrite_section

FORMAT = 1
RESULTS = Path(__file__).with_name("results.json")
DOCS = Path(__file__).parents[2] / "docs"
PARTS = {
    "one-core": stepping.one_core,
    "sizes": stepping.sizes,
    "start-up": start_up.start_up,
    "training": training.training,
    "duel": duel.duel,
}
PACKAGES = "pigpen numba pettingzoo rlcard open-spiel jax pgx pufferlib sb3-contrib torch"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seconds", type=float, default=2.5, help="spent on each figure")
    parser.add_argument("--out", type=Path, help="write the JSON here, and leave the manual alone")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds < 3600:
        parser.error("--seconds must be above 0 and under 3600")
    try:
        names = [pick("part", name, PARTS) for name in arguments.parts or PARTS]
        path = arguments.out or RESULTS
        parts = _earlier_parts(path)
        for name in names:
            print(f"Measuring: {name}", file=sys.stderr)
            parts[name] = _measure(name, arguments.seconds)
            write_atomically(path, json.dumps({"format": FORMAT, "parts": parts}, indent=1) + "\n")
            if arguments.out is None:
                _rewrite_manual(parts)
    except InputError as error:
        parser.error(str(error))
    print(report.tables({name: parts[name] for name in names}))


def _earlier_parts(path: Path) -> dict[str, Any]:
    """Those that are not measured again are kept."""
    if not path.exists():
        return {}
    results = read_json(path, limit=2**20)
    if not isinstance(results, dict) or not isinstance(results.get("parts"), dict):
        raise InputError(f"{path} holds something other than speed results")
    check_format(str(path), results.get("format"), FORMAT)
    return dict(results["parts"])


def _measure(name: str, seconds: float) -> dict[str, Any]:
    """In a process of its own, because a part may pin itself to a core or start threads."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        figures = process.submit(PARTS[name], seconds).result()
    versions = {"Python": platform.python_version()}
    for package in PACKAGES.split():
        with contextlib.suppress(PackageNotFoundError):
            versions[package] = version(package)
    return {"machine": _machine(), "versions": versions, "seconds": seconds, "figures": figures}


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{processor} with {os.cpu_count()} cores, under {platform.system()}"


def _rewrite_manual(parts: dict[str, Any]) -> None:
    rewrite_section(DOCS / "speed.md", "speed", report.tables(parts))
    if "one-core" in parts:
        write_atomically(DOCS / "images" / "speed.png", report.chart(parts["one-core"]["figures"]))


if __name__ == "__main__":
    main()
