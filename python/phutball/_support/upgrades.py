"""All that opens the pickles of earlier releases: the names that they hold, and their states."""

import collections
import contextlib
import functools
import inspect
import pkgutil
import sys
import time
from types import ModuleType
from typing import Any

import numpy as np

from phutball import _native

State = dict[str, Any]

_MOVED = {
    "_data": "phutball",
    "_data.batches": "phutball",
    "_data.round_robin": "phutball",
    "_data.standings": "phutball",
    "display._picture": "phutball.display",
    "display._scene": "phutball._drawing.scene",
    "display._shapes": "phutball._drawing.shapes",
}
"""The modules that pickles of 0.1.0 name, and where their classes are now."""


class _Moved(ModuleType):
    def __getattr__(self, name: str) -> object:
        if not name[0].isupper():  # Tools ask every module for `__file__` and the like.
            raise AttributeError(name)
        return pkgutil.resolve_name(f"{_MOVED[self.__name__.removeprefix('phutball.')]}:{name}")


def _unpickle(_version: int, kind: str, text: str) -> object:
    """What the pickles of 0.1.0 call for a `Rules`, a `Position` or a `Move`."""
    return _native.Move(text) if kind == "Move" else getattr(_native, kind).parse(text)


sys.modules.update({f"phutball.{name}": _Moved(f"phutball.{name}") for name in _MOVED})
vars(_native)["unpickle"] = _unpickle


def upgraded(kind: type, state: State, version: int) -> State:
    """The state of any format as today's has it. A dataclass's defaults fill their own gaps."""
    name = next(base.__name__ for base in kind.__mro__ if base.__module__.startswith("phutball."))
    state = _to_3(kind, name, state) if version < 3 else state
    return _to_4(name, state) if version < 4 else state


def _to_4(name: str, state: State) -> State:
    match name:
        case "PhutballEnv" | "PhutballVectorEnv":
            if league := state["_league"]:
                league = league | {
                    "is_ladder": False,
                    "reported": ["opponent"] * league["reported"],
                }
            return state | {
                "_options": {"frame": "mover", "shaping": 0.0, **state["_options"]},
                "_league": league,
                "_opponents": [(*opponent, 0) for opponent in state["_opponents"]],
            }
        case "VecEnv":
            return {"_returns": np.zeros(state["num_envs"]), **state}
        case "TrainingBatch":
            return {"searched": None, **state}
        case "Puzzle":
            return state | {"kind": _kind_of_puzzle(state)}
    return state


def _kind_of_puzzle(state: State) -> str | None:
    """The kind whose solutions these are. A few are both "defend" and "force"."""
    position, solutions, nodes = state["position"], set(state["solutions"]), 20_000_000
    if state.get("turns"):
        return "forced"
    with contextlib.suppress(_native.BudgetError):
        if _native.winning_jump(position, nodes):
            return "win"
        if solutions == set(_native.defences(position, nodes)):
            return "defend"
        if solutions == set(_native.winning_placements(position, nodes)):
            return "force"
    return None


def _to_3(kind: type, name: str, state: State) -> State:
    match name:
        case "Game":
            return _game({"comments": {}, **state})
        case "PhutballEnv":
            return _environment(state)
        case "PhutballVectorEnv":
            return _environment({"copy": True, **state})
        case "VecEnv":
            return {"_began": time.time(), **state}
        case "Picture" if "_scene" in state:
            scene = vars(state["_scene"])
            return scene | {"shapes": [(type(one).__name__, *one) for one in scene["shapes"]]}
        case "SearchResult" | "TrainingBatch":
            details = state.pop("_details", {})
            return {**dict.fromkeys(inspect.get_annotations(kind)), **state, **details}
        case "Standings":
            return _standings(state)
        case "Match":
            _require_wins(state, {state["new"]: state["wins"], state["old"]: state["losses"]})
        case "Tournament":
            _require_wins(state, {row.name: row.wins for row in state["standings"]})
    return state


def _game(state: State) -> State:
    """Only a comment could say that a side had resigned."""
    start = _native.Position.parse(state["start"])
    last = functools.reduce(_native.Position.play, state["moves"], start)
    said = _native.resigned_in(state["comments"].get(len(state["moves"]), ""))
    return {"resigned": None if last.winner else said, **state}


def _environment(state: State) -> State:
    """Format 1 has one opponent in place of a league."""
    options = {"features": None, **state["_options"]}
    only = options.pop("opponent", None)
    league = only and {"players": {0: only}, "members": [0], "weights": None, "reported": False}
    return {"_league": league, "_opponents": [], **state, "_options": options}


def _standings(state: State) -> State:
    rows, groups = iter(state["_rows"]), state.get("_groups") or [(len(state["_rows"]), [])]
    return {
        "_groups": [([next(rows) for _ in range(size)], notes) for size, notes in groups],
        "_rows": state["_rows"],
        "_anchors": list(filter(None, [state["_anchor"], *state.get("_more_anchors", ())])),
        "_wins": state.get("_wins"),
    }


def _require_wins(state: State, wins: dict[str, int]) -> None:
    """A pickled folder had no checksums, so the result itself must vouch for its games."""
    rows = state["data"].table().select(["red", "blue", "winner"]).to_pylist()
    found = collections.Counter(row[row["winner"]] for row in rows if row["winner"])
    if found != collections.Counter(wins):
        raise ValueError("the folder of this result's games has changed since it was pickled")
