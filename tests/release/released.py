"""Comparisons with what the release gave. Later code may give more, but never less."""

import json
from pathlib import Path

import pytest

FILES = Path(__file__).with_name("files")
RECORDED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))


def assert_values(name, found, tolerance=1e-6):
    """Check that `found` holds the values recorded under `name`, and return those."""
    assert_within(RECORDED[name], json.loads(json.dumps(found)), name, tolerance)
    return RECORDED[name]


def assert_keys(name, found):
    """Check that `found` has every key, at any depth, that is recorded under `name`."""
    missing = set(RECORDED[name]) - key_paths(found)
    assert not missing, f"{name} has lost {sorted(missing)}"


def assert_within(old, new, where, tolerance=1e-6):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where} has lost {key!r}"
            assert_within(value, new[key], f"{where}.{key}", tolerance)
    elif isinstance(old, list):
        assert len(new) == len(old), f"{where} had {len(old)} items, and now has {len(new)}"
        for index, value in enumerate(old):
            assert_within(value, new[index], f"{where}[{index}]", tolerance)
    else:
        expected = pytest.approx(old, abs=tolerance) if isinstance(old, float) else old
        assert new == expected, f"{where} was {old!r}, and is now {new!r}"


def key_paths(data, prefix=""):
    """Paths such as `.tables[].ratings`. The items of a list pool their keys."""
    paths = set()
    if isinstance(data, dict):
        for key, value in data.items():
            paths |= {f"{prefix}.{key}"} | key_paths(value, f"{prefix}.{key}")
    elif isinstance(data, list | tuple):
        for item in data:
            paths |= key_paths(item, f"{prefix}[]")
    return paths
