"""Jobs for the tests, in a module that worker processes can import."""

import os

import numpy as np

from pigpen.errors import AgentError


def square(number):
    if number == "die":
        os._exit(1)
    if number == "agent":
        raise AgentError("clumsy", "fell over")
    return {"square": number**2, "array": np.arange(number), "bytes": bytes(number)}


def process_id():
    return os.getpid()
