"""At a small size. `python -m benchmarks.reference` runs them in full."""

from benchmarks.reference import buta_figures, pig_figures


def test_buta():
    figures = list(buta_figures(games=50_000))
    assert len(figures) == 19
    assert [figure for figure in figures if not figure.agrees] == []


def test_pig():
    figures = list(pig_figures(deals=30_000))
    assert len(figures) == 10
    assert [figure for figure in figures if not figure.agrees] == []
