"""Easy, Normal and Hard: the built-in CPU that each level puts in every seat.

`benchmarks/levels.py` measures them. A player who follows the rulebook should win more than a fair
share on Easy, and a little under it on Normal.
"""

LEVELS = {
    "buta": {"easy": "random", "normal": "safe", "hard": "champion"},
    "pig": {"easy": "watcher", "normal": "balanced", "hard": "champion"},
}
DEFAULT_LEVEL = "normal"
