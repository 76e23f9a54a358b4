"""The tutorial's notebook runs from top to bottom, and prints what the page shows."""

import re

import nbformat
import pytest

from docs.tools import tutorial

NOTEBOOK = tutorial.PAGE.with_suffix(".ipynb")


def without_numbers(text):
    """Training gives slightly other figures on another processor."""
    return re.sub(r"[\d.,]+", "#", text)


def test_the_notebook_is_valid_and_has_every_step_of_the_page():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert len(code) == tutorial.PAGE.read_text().count("```python")


@pytest.mark.slow
def test_the_notebook_trains_a_good_agent_and_prints_what_the_page_shows():
    cells = tutorial.run(nbformat.read(NOTEBOOK, as_version=4))
    printed = "".join(map(tutorial.printed, cells))
    shown = re.findall(r"^```text\n(.*?)^```", tutorial.PAGE.read_text(), re.DOTALL | re.MULTILINE)
    assert without_numbers(printed) == without_numbers("".join(shown))
    at_random, trained = map(float, re.findall(r"wins ([\d.]+)% against safe", printed))
    assert at_random < 5
    assert trained > 85
