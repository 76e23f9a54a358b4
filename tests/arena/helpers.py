"""Small suites and small models for tests."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import numpy_helper

from pigpen.arena.suites import get_suite
from pigpen.envs.registry import find_registration
from tests.play.helpers import write_cpu

MEMORY = "buta-memory-v1"


def shrink_suite(monkeypatch, name, **changes):
    """For one test, put a changed suite in the place of the real one, and return it."""
    whole = get_suite(name)
    small = replace(whole, **changes)
    swap_suite(monkeypatch, whole, [small])
    return small


def swap_suite(monkeypatch, old, replacements):
    part = find_registration(old.game).suites
    suites = [new for one in part.load() for new in (replacements if one is old else [one])]
    monkeypatch.setattr(part.path.replace(":", "."), suites)


def write_model(path, game, table, number=0):
    """A CPU that picks any legal move. Each `number` gives other weights, and so another hash."""
    model = onnx.load(write_cpu(path, game, table))
    (weight,) = model.graph.initializer
    weight.CopyFrom(numpy_helper.from_array(np.array(100 + number, np.float32), weight.name))
    onnx.save(model, path)
    return path
