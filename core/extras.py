"""Refusing to import a part of Pigpen whose optional dependencies are not installed."""

from collections.abc import Iterable
from importlib.util import find_spec

from pigpen.core.errors import InputError


class MissingExtraError(InputError, ImportError):
    """An `InputError` too, so that a command reports it in one line."""


def require_extra(extra: str, packages: Iterable[str], needed_by: str) -> None:
    """Raise if one of the extra's `packages` is missing. None of them is imported."""
    for package in packages:
        if not _is_installed(package):
            raise MissingExtraError(
                f"{needed_by} needs the {extra!r} extra ({package} is not installed); "
                f'in Pigpen\'s folder, run: pip install ".[{extra}]"'
            )


def _is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except ImportError:
        return False
