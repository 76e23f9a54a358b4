"""The part `commands` of Buta no Shippo. Every `pigpen --help` imports it, so keep it light."""

from collections.abc import Callable

from pigpen.cli.buta import review

COMMANDS: dict[str, Callable[..., None]] = {"review": review.command}
