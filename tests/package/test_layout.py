"""Each folder uses only those above it, no files use each other, and none reaches into another."""

import ast
import graphlib
import inspect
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
PYTHON = [
    "_native",
    "_support",
    "side",
    "_drawing",
    "game",
    "_onnx",
    "players",
    "tactics",
    "reviews",
    "envs",
]
PYTHON += ["datasets", "comparisons", "_jobs", "actor", "_ratings", "_play", "display", "_cli"]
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


def paths_in(use):
    """Those that a `use` declaration names, with its braces multiplied out."""
    while inner := re.search(r"((?:\w+::)+)\{([^{}]*)\}", use):
        listed = ",".join(inner[1] + name.strip() for name in inner[2].split(",") if name.strip())
        use = use.replace(inner[0], listed)
    return [path.strip() for path in use.split(",")]


def rust_graph():
    """The files that each file uses, through any re-exports."""
    uses = {}
    for path in SOURCE.rglob("*.rs"):
        code = re.sub(r"//.*", "", path.read_text("utf-8").partition("#[cfg(test)]")[0])
        module = path.relative_to(SOURCE).with_suffix("").parts
        declared = [p for use in re.findall(r"\buse ([^;]+);", code) for p in paths_in(use)]
        inline = re.findall(r"\b(?:crate|super)(?:::\w+)+", re.sub(r"\buse [^;]+;", "", code))
        uses[module[:-1] if module[-1] in ("mod", "lib") else module] = declared + inline

    def home(start, path):
        module = start
        for name in path.split("::"):
            if name in ("crate", "super"):
                module = () if name == "crate" else module[:-1]
            elif (*module, name) in uses:
                module = (*module, name)
            elif name != "self":
                again = [p for p in uses[module] if p.endswith(f"::{name}") and module != start]
                return home(module, again[0]) if again else module
        return module

    uses[("bindings",)] = []  # Its inline module shifts `super`, and nothing uses it.
    return {own: {home(own, path) for path in paths} - {own} for own, paths in uses.items()}


def python_trees():
    """Each module, as the parts of its name within the package, with its syntax."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        yield parts[:-1] if parts[-1] == "__init__" else parts, ast.parse(path.read_text("utf-8"))


def python_graph():
    """Imports within functions count too."""
    graph = {module: set() for module, _ in python_trees()} | {("_native",): set()}
    for module, tree in python_trees():
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                top, *rest = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
                if top == "phutball":
                    graph[module].add(tuple(rest if tuple(rest) in graph else rest[:-1]))
    return graph


@pytest.mark.parametrize("graph", [rust_graph, python_graph])
def test_no_files_use_each_other(graph):
    assert sum(map(len, graph().values())) > 300
    graphlib.TopologicalSorter(graph()).prepare()  # Its error names a circle.


def test_python_folders():
    for module, used in python_graph().items():
        if module not in ((), ("__main__",)):
            allowed = PYTHON[: PYTHON.index(module[0]) + 1] + ["phutball"] * (module[0] == "_cli")
            assert {(*other, "phutball")[0] for other in used} <= set(allowed), module


def test_a_private_member_is_used_only_in_its_own_file():
    of_libraries = {"_getframe", "_replace", "_repr_html_", "_repr_mimebundle_"}
    for module, tree in python_trees():
        used, own = set(), set(of_libraries)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                own.add(node.name)
            elif isinstance(node, ast.AnnAssign):
                own.add(ast.unparse(node.target))
            elif isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
                is_own = ast.unparse(node.value) in ("self", "cls", "super()")
                (own if is_own else used).add(node.attr)
        assert used <= own, module


@pytest.mark.parametrize("module", [pb, pb.players, pb.tactics, pb.envs, pb.display])
def test_a_public_class_shows_its_source_in_a_public_module(module):
    for name in module.__all__:
        if inspect.isclass(kind := getattr(module, name)) and name not in vars(pb._native):
            assert "._" not in kind.__module__
            assert f"class {name}" in inspect.getsource(kind)
