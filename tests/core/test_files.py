import errno
import os
import subprocess
import sys

import pytest

from pigpen import InputError
from pigpen.core.files import read_bytes, read_json, write_atomically


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "cpu.onnx", "old")
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "cpu.onnx", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_kill_while_writing_leaves_the_old_file(tmp_path):
    write_atomically(tmp_path / "cpu.onnx", "old")
    code = (
        "import os, sys; from pigpen.core.files import write_atomically;"
        "os.fsync = lambda _: os._exit(9); write_atomically(sys.argv[1], 'new')"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "cpu.onnx"], check=False)
    assert done.returncode == 9
    assert (tmp_path / "cpu.onnx").read_text() == "old"


def test_reading_stops_at_the_limit(tmp_path):
    write_atomically(tmp_path / "file", b"12345")
    assert read_bytes(tmp_path / "file", 5) == b"12345"
    with pytest.raises(InputError, match="limit of 4 bytes"):
        read_bytes(tmp_path / "file", 4)


def test_json_nested_too_deeply_is_refused(tmp_path):
    write_atomically(tmp_path / "file", "[" * 100_000)
    with pytest.raises(InputError, match="not valid JSON"):
        read_json(tmp_path / "file", 10**6)
