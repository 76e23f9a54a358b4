"""The levels of Pig. `benchmarks/levels.py` measures them."""

from pigpen.play.levels import FULL_STRENGTH, Level


def pig_level(cpu: str, looking: float, busy: float, speed: float) -> Level:
    """Skill with the cards is worth little in Pig, so a level also sets how quick the CPUs are."""
    rules = {"notice_looking": looking, "notice_busy": busy, "speed": speed}
    return Level(cpu=cpu, strength=FULL_STRENGTH, rules=rules)


LEVELS = {
    "easy": pig_level("dreamer", looking=0.3, busy=0.15, speed=0.6),
    "normal": pig_level("balanced", looking=0.8, busy=0.6, speed=0.7),
    "hard": pig_level("champion", looking=0.95, busy=0.8, speed=0.9),
}
