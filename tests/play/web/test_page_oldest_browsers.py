"""The page uses no feature that its oldest browsers lack, according to MDN's compatibility data.

Only current browsers can be run here, so this reads the sources. It knows features by their names,
and would miss a new argument or value of an old feature.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from pigpen.play.web.routes import STATIC
from tests.node import node_package

OLDEST = {"safari": 16.4, "safari_ios": 16.4, "chrome": 117, "firefox": 125}
# The page only looks a little plainer without these. `user-select` is also given with its prefix.
OPTIONAL = {"accent-color", "text-wrap", "user-select", "-webkit-tap-highlight-color"}
RESTRICTIONS = {"flags", "prefix", "alternative_name", "version_removed"}
COMMENT = re.compile(r"/\*.*?\*/|(?<![:\"])//[^\n]*", re.DOTALL)


def works_in(oldest_version, statements):
    for statement in statements if isinstance(statements, list) else [statements]:
        since = re.fullmatch(r"≤?([\d.]+)", str(statement["version_added"]))
        if since and float(since[1]) <= oldest_version and not RESTRICTIONS & statement.keys():
            return True
    return False


def features(tree, depth):
    """The name of each feature down to `depth`, and whether all the oldest browsers have it."""
    for name, feature in tree.items():
        if name == "__compat":
            continue
        if support := feature.get("__compat", {}).get("support"):
            works = all(works_in(version, support[browser]) for browser, version in OLDEST.items())
            yield name.removesuffix("_static"), works
        if depth > 1:
            yield from features(feature, depth - 1)


def too_new(tree, depth=1):
    """A name can belong to several features. It counts as too new only if all of them are."""
    working = defaultdict(list)
    for name, works in features(tree, depth):
        working[name].append(works)
    return {name for name, works in working.items() if not any(works)}


@pytest.fixture(scope="module")
def find_new():
    """A function from a file's suffix and text to the features in it that are too new."""
    data = json.loads((node_package("@mdn/browser-compat-data") / "data.json").read_bytes())
    css = data["css"]
    scripts = {"api": data["api"], "builtins": data["javascript"]["builtins"]}
    # One plain word, such as `hand`, is more often the page's own name than a browser's.
    new_names = {name for name in too_new(scripts, 3) if name != name.lower()}
    new_names.remove("maxHeight")  # The page reads the style of this name, which is old.
    new_methods = too_new(scripts, 3) & too_new(data["javascript"]["builtins"], 2)
    patterns = {
        ".js": [(r"(?:\.|new )(\w+)", new_names), (r"\.(\w+)\(", new_methods)],
        ".css": [
            (r"^\s+([\w-]+):\s", too_new(css["properties"])),
            (r"(?<![\s(]):+([\w-]+)|^:+([\w-]+)", too_new(css["selectors"])),
            (r"([\w-]+)\(", too_new(css["types"], 2)),
            (r"@([\w-]+)", too_new(css["at-rules"])),
            (r"(&)", {"&"}),
        ],
        ".html": [
            (r"<(\w+)", too_new(data["html"]["elements"])),
            (r" (\w+)(?==|>)", too_new(data["html"]["global_attributes"])),
        ],
    }

    def find(suffix, text):
        code, found = COMMENT.sub("", text), set()
        for pattern, names in patterns.get(suffix, []):
            matches = re.finditer(pattern, code, re.MULTILINE)
            found |= {match[match.lastindex] for match in matches} & names
        return found - OPTIONAL

    return find


def test_the_page_uses_nothing_newer_than_its_oldest_browsers(find_new):
    files = [file for file in STATIC.rglob("*") if file.is_file()]
    found = {file.name: find_new(file.suffix, file.read_text(encoding="utf-8")) for file in files}
    assert {"main.js", "page.css", "index.html"} <= found.keys()
    assert {name: new for name, new in found.items() if new} == {}


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".js", "box.togglePopover(document.wasDiscarded)", {"togglePopover", "wasDiscarded"}),
        (".js", "Object.groupBy(seen.union(held).toSorted())", {"groupBy", "union"}),
        (".css", "p:popover-open {\n  color: light-dark(red, tan)", {"popover-open", "light-dark"}),
        (".css", "@starting-style {\n  field-sizing: content", {"starting-style", "field-sizing"}),
        (".html", '<div popover="manual" id="notice">', {"popover"}),
    ],
)
def test_newer_features_are_found(find_new, suffix, text, expected):
    assert find_new(suffix, text) == expected


def test_the_guide_names_these_browsers():
    guide = (Path(__file__).parents[3] / "docs" / "playing.md").read_text(encoding="utf-8")
    for browser in "safari", "chrome", "firefox":
        assert f"{browser.title()} {OLDEST[browser]}" in guide
