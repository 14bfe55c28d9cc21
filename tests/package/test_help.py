"""`help()` tells all of each public name, from one source."""

import ast
import dataclasses
import importlib
import inspect
import re

import phutball as pb
import pytest
import without_torch
from helpers import HERE
from phutball.display import widgets

STUB = ast.parse((HERE.parent / "python" / "phutball" / "_native.pyi").read_text("utf-8"))
MODULES = ["", ".players", ".tactics", ".display", ".envs", ".envs.pettingzoo", ".envs.sb3"]
KINDS = ("property", "getset_descriptor", "member_descriptor")
RETURNED = {"Afterstates", "JumpList", "Standings", "Picture", "PlayWidget", "ReplayWidget"}
"""Users never construct these."""


def public_things():
    """Under their names: what the modules export, what it returns, and those classes' members."""
    things = {"Afterstates": pb._native.Afterstates, "JumpList": pb._native.JumpList}
    with without_torch.stable_baselines3():
        for module in (importlib.import_module(f"phutball{part}") for part in MODULES):
            things |= {name: getattr(module, name) for name in module.__all__}
    things |= {
        "PlayWidget": widgets.PlayWidget,
        "ReplayWidget": widgets.ReplayWidget,
    }
    for name, kind in list(things.items()):
        own = vars(kind) if inspect.isclass(kind) else {}
        members = (member for member in own if member[0] != "_")
        things |= {
            f"{name}.{member}": getattr(kind, member)
            for member in members
            if inspect.isroutine(own[member]) or type(own[member]).__name__.endswith(KINDS)
        }
    # The rest of its methods are those of Stable-Baselines3, which describes them.
    ours = ("VecEnv.action_masks", "VecEnv.set_opponent")
    return {n: x for n, x in things.items() if not n.startswith("VecEnv.") or n in ours}


THINGS = public_things()


@pytest.mark.parametrize("name", sorted(THINGS))
def test_it_tells_of_each_argument_and_field(name):
    thing = THINGS[name]
    assert (words := thing.__doc__)
    assert not words.startswith(f"{name}("), "a dataclass made it up"
    is_called = callable(thing) and not (
        inspect.isclass(thing) and issubclass(thing, Exception | str)
    )
    if is_called and name not in RETURNED:
        wanted = set(inspect.signature(thing).parameters) - {"self"}
        assert wanted <= set(re.findall(r"\w+", words))
    if dataclasses.is_dataclass(thing):
        for field in (f for f in dataclasses.fields(thing) if "ndarray" in str(f.type)):
            assert re.search(rf"{field.name}: `\w+ \(.+\)`", words), field.name


def stubbed(body, owner, prefix=""):
    for node in body:
        name = getattr(node, "name", "")
        if prefix + name in THINGS and (prefix or THINGS[name] is getattr(owner, name)):
            yield node, getattr(owner, node.name)
            if isinstance(node, ast.ClassDef):
                yield from stubbed(node.body, getattr(owner, node.name), f"{node.name}.")


def test_the_stub_has_the_cores_docstrings_and_they_give_shapes():
    """`python scripts/copy_docstrings.py` copies them."""
    pairs = list(stubbed(STUB.body, pb._native))
    assert len(pairs) > 60
    for node, thing in pairs:
        assert ast.get_docstring(node) == inspect.getdoc(thing), node.name
        if (returns := getattr(node, "returns", None)) and "NDArray" in ast.unparse(returns):
            assert re.search(r"`\w+ \(.+\)`", thing.__doc__), node.name
    documented = [n for n in ast.walk(STUB) if isinstance(n, ast.ClassDef | ast.FunctionDef)]
    assert len(list(filter(ast.get_docstring, documented))) == len(pairs)


def test_no_result_has_a_long_repr():
    data = pb.selfplay(games=300)
    batch, engine = next(data.batches(512)), pb.players.Engine(nodes=20_000)
    shown = [data, data[0], batch, batch.positions, batch.positions.jumps()]
    shown += [
        pb.players.Batch(batch.positions),
        pb.players.Mcts(simulations=1).search(batch.positions),
    ]
    shown += [pb.Position().afterstates(max_jumps=9), engine.analyse("h10", top=20)]
    shown += [
        *pb.tactics.puzzles("defend", count=50),
        pb.tactics.solve("9x7"),
        pb.display.board("h9"),
    ]
    assert max(map(repr, shown), key=len)[400:] == ""
