"""Long paths, shortened for the reports that people read. JSON and CSV keep them whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pigpen.agents.loader import RUN_EXPORT

ELLIPSIS = "…"
# A name that is longer than the first is cut down to the second, where that is possible.
_LONGEST_NAME, _SHORT_NAME = 32, 20
# A path, which may be the last option of a built-in CPU, as in `search:model=PATH`.
_CPU_AND_PATH = re.compile(r"(\w\w+:[^/\\]*=)?(.*)", re.DOTALL)
_SEPARATOR = re.compile(r"[/\\](?=[^/\\])")


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Each long path among `names`, cut down to an ending that tells it from the others."""
    distinct, short = list(dict.fromkeys(names)), {}
    for name in distinct:
        cpu, path = _CPU_AND_PATH.findall(name)[0]
        if len(name) > _LONGEST_NAME and (endings := _telling_endings(path, distinct)):
            fitting = (ending for ending in endings if len(cpu + ending) < _SHORT_NAME)
            short[name] = cpu + ELLIPSIS + next(fitting, endings[-1])
    return short


def with_short_names(result: Any) -> Any:
    """A copy of a result, or of a list of them, with shorter names for its agents."""
    short = short_names(_agent_names(result))

    def renamed(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: renamed(value) for key, value in part.items()}
        if isinstance(part, list):
            return [renamed(value) for value in part]
        return short.get(part, part) if isinstance(part, str) else part

    return renamed(result)


def _telling_endings(path: str, names: Sequence[str]) -> list[str]:
    """The endings of a path that no other name has, from the longest to the shortest."""
    endings = []
    for separator in _SEPARATOR.finditer(path):
        ending = path[separator.start() :]
        is_shorter = len(ELLIPSIS + ending) < len(path)
        is_unique = sum(name.endswith(ending) for name in names) == 1
        # Every run's export has the same file name, so it keeps its folder.
        if is_shorter and is_unique and ending[1:] != RUN_EXPORT:
            endings.append(ending)
    return endings


def _agent_names(part: Any, key: str = "") -> Iterator[str]:
    if isinstance(part, dict):
        for inner_key, value in part.items():
            yield from _agent_names(value, inner_key)
    elif isinstance(part, list):
        for value in part:
            yield from _agent_names(value, key)
    elif key in ("agent", "vs") and isinstance(part, str):
        yield part
