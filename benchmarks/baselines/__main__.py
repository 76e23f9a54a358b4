"""Train the baselines, three seeds each, and rewrite the figures in docs/strength.md."""

import argparse
import json
import tomllib
from pathlib import Path

from benchmarks.baselines import learning, report
from pigpen.core.files import write_atomically
from pigpen.core.markdown import rewrite_section

SEEDS = 0, 1, 2
HERE = Path(__file__).parent
RESULTS = HERE / "results.json"
DOCS = HERE.parents[1] / "docs"


def main() -> None:
    baselines = tomllib.loads((HERE / "settings.toml").read_text())
    parser = argparse.ArgumentParser("python -m benchmarks.baselines", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(baselines)}; by default all")
    names = parser.parse_args().names or list(baselines)
    if strangers := set(names) - set(baselines):
        parser.error(f"there is no baseline {', '.join(strangers)}")
    for name in names:
        runs = []
        for seed in SEEDS:
            runs.append(learning.run(baselines[name], seed))
            print(f"{name}, seed {seed}: {runs[-1]['curve'][-1][1]:.2%} won", flush=True)
        results = (json.loads(RESULTS.read_text()) if RESULTS.exists() else {}) | {name: runs}
        write_atomically(RESULTS, json.dumps(results) + "\n")
        measured = {one: (baselines[one], results[one]) for one in baselines if one in results}
        rewrite_section(DOCS / "strength.md", "baselines", report.table(measured))
        write_atomically(DOCS / "images" / "baselines.png", report.chart(measured))


if __name__ == "__main__":
    main()
