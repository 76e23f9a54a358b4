"""The built-in CPUs of every game."""

from pigpen.agents.built_in import BuiltIn, random_cpu
from pigpen.agents.buta import cpus as buta
from pigpen.agents.pig import cpus as pig
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

_CPUS = {"buta": buta.CPUS, "pig": pig.CPUS}


def built_in_cpus(game: GameSpec, table: Rules | None = None) -> dict[str, BuiltIn]:
    """All of the game's, or those that can sit at `table`."""
    cpus = _CPUS.get(game.name) or {"random": random_cpu()}
    return {name: cpu for name, cpu in cpus.items() if table is None or not cpu.why_not(table)}
