import errno
import os
import subprocess
import sys

import pytest

from pigpen import InputError
from pigpen.core.files import folder_contents, read_bytes, read_json, read_text, write_atomically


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


def test_what_other_programs_leave_in_a_folder_is_not_its_content(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ".DS_Store", ".gitkeep", "Thumbs.db", "desktop.ini", "._notes":
        (tmp_path / name).touch()
    assert folder_contents(tmp_path) == folder_contents(tmp_path / "missing") == []
    for name in "notes", ".env":
        (tmp_path / name).touch()
    assert folder_contents(tmp_path) == [tmp_path / ".env", tmp_path / "notes"]
    with pytest.raises(InputError, match="cannot read the folder"):
        folder_contents(tmp_path / "notes")


def test_reading_stops_at_the_limit(tmp_path):
    write_atomically(tmp_path / "file", b"12345")
    assert read_bytes(tmp_path / "file", 5) == b"12345"
    with pytest.raises(InputError, match="limit of 4 bytes"):
        read_bytes(tmp_path / "file", 4)


def test_json_nested_too_deeply_is_refused(tmp_path):
    write_atomically(tmp_path / "file", "[" * 100_000)
    with pytest.raises(InputError, match="not valid JSON"):
        read_json(tmp_path / "file", 10**6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "file").write_text("# 豚\nsteps = 1\n", encoding, newline=newline)
    assert read_text(tmp_path / "file", 100) == "# 豚\nsteps = 1\n"


def test_an_encoding_that_cannot_be_told_is_refused_with_its_line(tmp_path):
    (tmp_path / "file").write_text("steps = 1\n# 豚\n", "cp932")
    with pytest.raises(InputError, match=r"not UTF-8 text \(line 2\)"):
        read_text(tmp_path / "file", 100)
