"""Each folder uses only those above it, and the public names are the documented ones."""

import ast
import re

import phutball as pb
import pytest
from helpers import HERE

RUST = [
    "rules",
    "notation",
    "agent",
    "tactics",
    "engine",
    "mcts",
    "players",
    "batch",
    "arena",
    "replay",
    "bindings",
]
PYTHON = ["envs", "_data", "_ratings", "_play", "display", "_cli"]
PACKAGE = HERE.parent / "python" / "phutball"


@pytest.mark.parametrize("folder", RUST)
def test_rust_folders(folder):
    code = "".join(path.read_text("utf-8") for path in (HERE.parent / "src" / folder).rglob("*.rs"))
    used = set(re.findall(r"crate::(\w+)", code))
    assert "error" in used
    assert not used & set(RUST[RUST.index(folder) + 1 :])
    assert ("pyo3" in code) == (folder == "bindings")


def test_python_folders():
    upward = set()
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE).as_posix()
        folder = name.partition("/")[0]
        below = PYTHON[PYTHON.index(folder) + 1 :] if folder in PYTHON else PYTHON
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    parts = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
                    if parts[0] == "phutball" and set(parts[1:2]) & set(below):
                        upward.add((name, parts[1]))
    entry_points = {pair for pair in upward if pair[0] in ("__init__.py", "__main__.py")}
    # Whatever shows itself calls the one drawing, and loads it only then.
    assert upward - entry_points == {("_game.py", "display"), ("envs/_core.py", "display")}


@pytest.mark.parametrize("module", [pb, pb.players, pb.tactics, pb.envs, pb.display])
def test_every_public_name_exists_and_is_in_the_manual(module):
    manual = "".join(page.read_text("utf-8") for page in (HERE.parent / "docs").glob("*.md"))
    for name in module.__all__:
        assert getattr(module, name).__doc__
        assert re.search(rf"\b{name}\b", manual), name
