"""Long paths, shortened for the reports that people read. JSON and CSV keep them whole."""

import re
from collections.abc import Iterable
from typing import Any

from pigpen.agents.loader import RUN_EXPORT

# A name that is longer than the first is cut down to the second, where that is possible.
_LONGEST_NAME, _SHORT_NAME = 32, 20
# A path, which may be the last option of a built-in CPU.
_PATH = re.compile(r"(?P<cpu>\w\w+:[^/\\]*=)?(?P<path>.*)", re.DOTALL)


def _short_names(names: Iterable[str]) -> dict[str, str]:
    """Each long path among `names`, cut down to an end that tells it from the others."""
    names, short = list(dict.fromkeys(names)), {}
    for name in names:
        cpu, path = _PATH.findall(name)[0]
        # The last part has to stay, and so has the folder of a run's export.
        ends = [path[one.start() :] for one in re.finditer(r"[/\\](?=[^/\\])", path)]
        ends = [end for end in ends if end[1:] != RUN_EXPORT and len(end) + 1 < len(path)]
        ends = [end for end in ends if sum(other.endswith(end) for other in names) == 1]
        if len(name) > _LONGEST_NAME and ends:
            fitting = (end for end in ends if len(cpu + end) < _SHORT_NAME)
            short[name] = f"{cpu}…{next(fitting, ends[-1])}"
    return short


def with_short_names(result: Any) -> Any:
    """A copy of a result, or of a list of them, with shorter names for its agents."""
    names: list[str] = []

    def collect(part: Any, key: str = "") -> None:
        if isinstance(part, dict):
            for name, value in part.items():
                collect(value, name)
        elif isinstance(part, list):
            for value in part:
                collect(value, key)
        elif key in ("agent", "vs") and isinstance(part, str):
            names.append(part)

    def renamed(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: renamed(value) for name, value in part.items()}
        if isinstance(part, list):
            return list(map(renamed, part))
        return short.get(part, part) if isinstance(part, str) else part

    collect(result)
    short = _short_names(names)
    return renamed(result)
