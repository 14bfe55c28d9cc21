"""Each folder uses only those above it, and the public names are the documented ones."""

import ast
import re

import phutball as pb
import pytest
from helpers import HERE

RUST = [
    "rules",
    "notation",
    "kernels",
    "agent",
    "tactics",
    "engine",
    "proof",
    "review",
    "mcts",
    "players",
    "envs",
    "arena",
    "dataset",
    "bindings",
]
PYTHON = ["envs", "_data", "_ratings", "_play", "display", "_cli"]
SOURCE = HERE.parent / "src"
PACKAGE = HERE.parent / "python" / "phutball"


def modules_used(code, depth):
    """The crate's top modules that some code names, in a module `depth` levels below the root."""
    code = re.sub(r"//.*", "", code)
    used = set()
    for found in re.finditer(r"\bcrate::|(?:super::)+", code):
        if found[0] != "crate::" and found[0].count("super") < depth:
            continue
        rest = code[found.end() :].partition(";")[0]
        if rest.startswith("{"):
            while (flatter := re.sub(r"::\{[^{}]*\}", "", rest)) != rest:
                rest = flatter
            used.update(re.findall(r"[{,]\s*([\w*]+)", rest))
        else:
            used.add(re.match(r"[\w*]+", rest)[0])
    return used


@pytest.mark.parametrize(
    ("code", "depth", "used"),
    [
        ("use crate::arena::Job; // crate::mcts", 2, {"arena"}),
        (
            "use crate::{rules::{a::{b, c}, Point},\n    mcts::Mcts, batch};",
            2,
            {"rules", "mcts", "batch"},
        ),
        ("use super::Side; let x = super::super::arena::f(a, b);", 2, {"arena"}),
        ("use super::{arena, batch::Setup};", 1, {"arena", "batch"}),
        ("use super::super::win; use crate::*;", 3, {"*"}),
    ],
)
def test_every_way_to_name_a_module_is_seen(code, depth, used):
    assert modules_used(code, depth) == used


def test_every_rust_folder_has_its_place():
    assert {path.name for path in SOURCE.iterdir() if path.is_dir()} == set(RUST)


@pytest.mark.parametrize("folder", ["", *RUST], ids=["top", *RUST])
def test_rust_folders(folder):
    paths = list((SOURCE / folder).rglob("*.rs") if folder else SOURCE.glob("*.rs"))
    below = {"*", *(RUST[RUST.index(folder) + 1 :] if folder else RUST)}
    for path in paths:
        depth = len(path.relative_to(SOURCE).parts) - (path.name == "mod.rs")
        assert not modules_used(path.read_text("utf-8"), depth) & below, path
    assert any("pyo3" in path.read_text("utf-8") for path in paths) == (folder == "bindings")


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
    assert upward - entry_points == {
        (name, "display") for name in ("_game.py", "_proof.py", "_review.py", "envs/_core.py")
    }


@pytest.mark.parametrize("module", [pb, pb.players, pb.tactics, pb.envs, pb.display])
def test_every_public_name_exists_and_is_in_the_manual(module):
    manual = "".join(page.read_text("utf-8") for page in (HERE.parent / "docs").glob("*.md"))
    for name in module.__all__:
        assert getattr(module, name).__doc__
        assert re.search(rf"\b{name}\b", manual), name
