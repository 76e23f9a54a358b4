"""The tutorial's notebook, and the real output of its steps. The source of both is tutorial.md.

A `python` block of the page is a code cell. Its output stands directly after it, as a `text` block
or as a picture.
"""

import base64
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode, v4

from pigpen.core.files import write_atomically

PAGE = Path(__file__).parents[1] / "tutorial.md"

_STEP = re.compile(
    r"^```python\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<text>.*?)^```\n|\n!\[[^\]]*\]\((?P<picture>[^)]+)\)\n)?",
    re.DOTALL | re.MULTILINE,
)
_PICTURE = re.compile(r"\]\((images/([^)]+))\)")
_LINK_TO_A_FILE = re.compile(r"(?<!!)\[([^\]]+)\]\((?!https?:)[^)]+\)")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook() -> NotebookNode:
    """The tutorial as a notebook that has not been run."""
    page, cells, position = PAGE.read_text(encoding="utf-8"), [], 0
    for step in _STEP.finditer(page):
        cells += [_text_cell(page[position : step.start()]), v4.new_code_cell(step["code"].strip())]
        position = step.end()
    cells = [cell for cell in [*cells, _text_cell(page[position:])] if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # A random id would change the file at every build.
    return v4.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})


def notebook_json() -> str:
    return nbformat.writes(notebook()) + "\n"


def run(unrun: NotebookNode) -> list[NotebookNode]:
    """Run a notebook from top to bottom in an empty folder, and return its code cells."""
    with tempfile.TemporaryDirectory() as folder:
        done = NotebookClient(unrun, resources={"metadata": {"path": folder}}).execute()
    return [cell for cell in done.cells if cell.cell_type == "code"]


def printed(cell: NotebookNode) -> str:
    """What a cell wrote to standard output. Progress goes to the other stream."""
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def renew_output() -> None:
    """Run the tutorial, and put what each step printed or drew into the page."""
    cells = iter(run(notebook()))

    def with_new_output(step: re.Match[str]) -> str:
        cell = next(cells)
        if step["picture"]:
            encoded = cell.outputs[-1].data["image/png"]
            write_atomically(PAGE.parent / step["picture"], base64.b64decode(encoded))
            return step[0]
        output = f"\n```text\n{printed(cell)}```\n" if printed(cell) else ""
        return f"```python\n{step['code']}```\n{output}"

    write_atomically(PAGE, _STEP.sub(with_new_output, PAGE.read_text(encoding="utf-8")))


def _text_cell(text: str) -> NotebookNode:
    """The notebook is opened far from the manual, so it carries its pictures and drops links."""
    attachments = {
        name: {"image/png": base64.b64encode((PAGE.parent / path).read_bytes()).decode()}
        for path, name in _PICTURE.findall(text)
    }
    text = _LINK_TO_A_FILE.sub(r"\1", _PICTURE.sub(r"](attachment:\2)", text))
    return v4.new_markdown_cell(text.strip(), attachments=attachments)
