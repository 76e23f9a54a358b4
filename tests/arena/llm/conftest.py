import socket

import pytest


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Inspect keeps its files in the test's folder, and reaches no host."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "inspect"))
    looked_up = []

    def refuse(host, *arguments, **options):
        looked_up.append(host)
        raise OSError("the tests are offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert not looked_up
