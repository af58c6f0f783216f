"""Build with ``sphinx-build --fail-on-warning docs docs/_build``."""

import re
from pathlib import Path

from sktensorcomp import __version__

project = "sktensorcomp"
release = __version__
copyright = "the sktensorcomp developers"
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]
html_theme_options = {"page_width": "1200px"}
myst_heading_anchors = 3

autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,TransformerMixin,ClassifierMixin",
}
numpydoc_show_class_members = False

_SURFACE = (Path(__file__).parents[1] / "tests" / "public_api.txt").read_text()


def _skip_member(app, what, name, member, skip, options):
    """Show a class's members only if they are in the promised surface."""
    owner = app.env.current_document.autodoc_class
    return skip or (bool(owner) and not re.search(rf"\.{owner}\.{name}\b", _SURFACE))


def setup(app):
    app.connect("autodoc-skip-member", _skip_member)
