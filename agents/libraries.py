"""Recognising the objects of torch and Stable-Baselines3, without importing either."""

from typing import Any


def is_from(package: str, given: Any) -> bool:
    """Whether the object's class, or one that it inherits from, is defined in that package."""
    return any(f"{kind.__module__}.".startswith(f"{package}.") for kind in type(given).__mro__)
