"""Sphinx's settings for the manual. `make docs` builds it into build/docs."""

from sphinx.application import Sphinx

import pigpen

project = "Pigpen"
release = pigpen.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["tools", "**/.ipynb_checkpoints"]
myst_heading_anchors = 4
# Smart quotes would turn the two hyphens of a flag into a dash.
smartquotes = False

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
autodoc_preserve_defaults = True
napoleon_numpy_docstring = False
napoleon_use_ivar = True
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "Pigpen"
html_logo = html_favicon = "../play/web/static/art/icon.svg"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_show_sourcelink = False


def link_to_the_sites_changelog(app: Sphinx, page: str, source: list[str]) -> None:
    """In the repository the changelog lies outside docs/, and on the site it is a page."""
    source[0] = source[0].replace("](../CHANGELOG.md", "](changelog.md")
    source[0] = source[0].replace("](../../CHANGELOG.md", "](../changelog.md")


def setup(app: Sphinx) -> None:
    app.connect("source-read", link_to_the_sites_changelog)
