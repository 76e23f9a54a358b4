"""Jobs for the tests, in a module that worker processes can import."""

import os
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from pigpen.core.errors import AgentError


def square(number):
    if number == "die":
        os._exit(1)
    if number == "agent":
        raise AgentError("clumsy", "fell over")
    return {"square": number**2, "array": np.arange(number), "bytes": bytes(number)}


def read_settings():
    """The process id tells a result that was reused from one that was made anew."""
    sys.path.append(str(Path.cwd()))
    try:
        optional = Path("optional.txt").read_text()
    except FileNotFoundError:
        optional = None
    return {"size": import_module("settings").SIZE, "optional": optional, "process": os.getpid()}


class NeedsMissingModule:
    """Pickles here, and cannot be unpickled there."""

    def __reduce__(self):
        return import_module, ("a_module_that_the_worker_lacks",)
