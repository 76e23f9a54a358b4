"""Jobs for the tests, in a module that worker processes can import."""

import os
from importlib import import_module

import numpy as np

from pigpen.core.errors import AgentError


def square(number):
    if number == "die":
        os._exit(1)
    if number == "agent":
        raise AgentError("clumsy", "fell over")
    return {"square": number**2, "array": np.arange(number), "bytes": bytes(number)}


class NeedsMissingModule:
    """Pickles here, and cannot be unpickled there."""

    def __reduce__(self):
        return import_module, ("a_module_that_the_worker_lacks",)
