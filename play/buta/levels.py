"""The levels of Buta no Shippo. `benchmarks/levels.py` measures them."""

from pigpen.play.levels import Level

LEVELS = {
    "easy": Level(cpu="random", rules={}),
    "normal": Level(cpu="safe", rules={}),
    "hard": Level(cpu="champion", rules={}),
}
