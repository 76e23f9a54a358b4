import pytest


@pytest.fixture
def quick_runs(monkeypatch):
    """The trial export and the picture take longer than a tiny run, and have tests of their own."""
    monkeypatch.setattr("pigpen.train.runs.starting._try_export", lambda recipe, network: None)
    monkeypatch.setattr("pigpen.train.runs.logs.learning_curve", lambda history: None)


@pytest.fixture
def no_export(monkeypatch, quick_runs):
    """So does the export at the end."""
    monkeypatch.setattr("pigpen.train.loop.export_run", lambda run, path: None)
