"""Free memory inside control groups, read from a folder laid out as Linux lays them out."""

from types import SimpleNamespace

import pytest

from pigpen import InputError
from pigpen.core import memory

MACHINE = 1000
NO_V1_LIMIT = 9223372036854771712


def v2(limit, used, cached=0):
    stat = f"anon {used}\nfile 999\ninactive_file {cached - cached // 4}\nactive_file {cached // 4}"
    return {"memory.max": limit, "memory.current": used + cached, "memory.stat": stat}


def v1(limit, used, cached=0):
    stat = f"inactive_file 999\ntotal_inactive_file {cached}\ntotal_active_file 0"
    usage = used + cached
    return {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": usage, "memory.stat": stat}


CASES = {
    "no control groups": (None, {}, MACHINE),
    "no limit": ("0::/user", {"user": v2("max", 50)}, MACHINE),
    "a limit above the machine's memory": ("0::/", {"": v2(5000, 50)}, MACHINE),
    "a container's use": ("0::/", {"": v2(400, 300)}, 100),
    "cached files": ("0::/", {"": v2(400, 100, cached=280)}, 300),
    "more than the limit": ("0::/", {"": v2(400, 450)}, 0),
    "a limit further up": ("0::/job/step", {"job": v2(400, 350), "job/step": v2(300, 10)}, 50),
    "a neighbour's limit": ("0::/job/b", {"b": v2(9, 0), "job/b": v2(300, 10)}, 290),
    "v1": ("5:cpu:/\n4:memory:/job\n0::/", {"memory/job": v1(400, 100, cached=200)}, 300),
    "v1 with no limit": ("4:memory:/", {"memory": v1(NO_V1_LIMIT, 100)}, MACHINE),
    "v1 in Docker": ("4:memory:/docker/1f", {"memory": v1(400, 150)}, 250),
    "v1 nested in Docker": (
        "4:memory:/docker/1f/job",
        {"memory": v1(400, 150), "memory/job": v1(200, 150)},
        50,
    ),
}


@pytest.mark.parametrize(("own", "groups", "free"), CASES.values(), ids=CASES)
def test_free_memory(tmp_path, monkeypatch, own, groups, free):
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path / "all")
    if own:
        (tmp_path / "own").write_text(f"{own}\n")
    for group, files in groups.items():
        (tmp_path / "all" / group).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (tmp_path / "all" / group / name).write_text(f"{content}\n")
    assert memory.free_memory() == free


def test_this_machine_has_room_for_a_little_and_not_for_a_petabyte():
    memory.require_memory("a little", 2**25)
    with pytest.raises(InputError, match=r"a lot needs about 1,048,576\.0 GiB, .* at most 0 fit"):
        memory.require_memory("a lot", 2**50, items=10)
