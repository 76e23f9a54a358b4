"""The built-in CPUs of every game, from its registration."""

from pigpen.agents.built_in import BuiltIn, random_cpu
from pigpen.envs.registry import all_games, get_game, registration_of, registrations
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


def built_in_cpus(game: GameSpec, table: Rules | None = None) -> dict[str, BuiltIn]:
    """All of the game's CPUs by name, or only those that can sit at `table`."""
    part = registration_of(game).cpus
    own = None if part is None else part.load_or_warn(dict)
    cpus: dict[str, BuiltIn] = dict(own or {})
    cpus.setdefault("random", random_cpu())
    return {name: cpu for name, cpu in cpus.items() if table is None or not cpu.why_not(table)}


def games_with_cpu(name: str) -> list[GameSpec]:
    """The games that a CPU's name can mean when no game is given.

    Pigpen's own games come first, so installing a game never changes what a name means.
    """
    own_games = [get_game(one.id) for one in registrations() if one.built_in]
    if owners := [game for game in own_games if name in built_in_cpus(game)]:
        return owners
    return [game for game in all_games() if name in built_in_cpus(game)]
