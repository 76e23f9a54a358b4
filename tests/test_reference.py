"""The reference is made from the code: it is up to date, complete, and its examples run."""

import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import pigpen
import pigpen.jax
import pigpen.play
import pigpen.train
from docs.tools.__main__ import GENERATED
from tests.jobs.in_process import jobs_in_this_process

DOCS = Path(__file__).parents[1] / "docs"
PYTHON_PAGES = "".join(page.read_text() for page in sorted(DOCS.glob("reference/python*.md")))
LISTED = re.findall(r"^\.\. auto(?:function|class|exception):: (\S+)", PYTHON_PAGES, re.MULTILINE)
PUBLIC = [
    f"{package.__name__}.{name}"
    for package in (pigpen, pigpen.jax, pigpen.train, pigpen.play)
    for name in package.__all__
]
FUNCTIONS = [name for name in PUBLIC if inspect.isfunction(resolve_name(name))]


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == GENERATED[name](), "run `make docs`"


def test_every_public_name_is_in_the_reference():
    assert set(PUBLIC) <= set(LISTED)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_describes_its_arguments_result_and_errors_with_an_example(name):
    function = resolve_name(name)
    text, signature = inspect.getdoc(function), inspect.signature(function)
    described = re.findall(r"^    \*{0,2}(\w+):", text.partition("Args:")[2], re.MULTILINE)
    assert set(signature.parameters) <= set(described)
    assert "Raises:" in text
    assert ">>> " in text
    assert "Returns:" in text or signature.return_annotation in (None, "None")


@pytest.mark.slow
@pytest.mark.parametrize("name", LISTED)
def test_the_examples_print_what_they_show(name, tmp_path, monkeypatch):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for number, example in enumerate(doctest.DocTestFinder().find(resolve_name(name), globs={})):
        folder = tmp_path / str(number)
        folder.mkdir()
        monkeypatch.chdir(folder)
        with jobs_in_this_process():
            assert runner.run(example).failed == 0
