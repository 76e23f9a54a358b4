import pytest


@pytest.fixture
def no_export(monkeypatch):
    """Exporting takes longer than tiny runs do, and has tests of its own."""
    monkeypatch.setattr("pigpen.train.loop.export_run", lambda run, path: None)
