"""Sphinx builds the site from the repository's root, so the pages' links also work as files."""

import phutball

project, release, copyright = "phutball", phutball.__version__, "The phutball developers"
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title, html_copy_source = "furo", f"phutball {release}", False
myst_heading_anchors = 3

default_role = "literal"
autodoc_default_options = {"members": True, "imported-members": True, "member-order": "groupwise"}
autodoc_mock_imports = ["stable_baselines3"]
autodoc_typehints = "none"  # The docstrings give types in words, with shapes and frames.
autodoc_inherit_docstrings = False
napoleon_use_ivar, napoleon_attr_annotations = True, False
add_module_names, toc_object_entries_show_parents = False, "hide"
maximum_signature_line_length = 90
