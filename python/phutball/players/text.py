"""Players as people type them."""

import dataclasses
import os
import re
from typing import Any

from phutball._native import NotationError
from phutball.players.kinds import AlphaBeta, Engine, Greedy, Mcts, Player, Random
from phutball.players.ladder import RUNGS
from phutball.players.model import Model

KINDS: dict[str, type[Player]] = {
    "random": Random,
    "greedy": Greedy,
    "alphabeta": AlphaBeta,
    "engine": Engine,
    "mcts": Mcts,
}
_MODEL = re.compile(r"(.+?\.onnx)(?::(.*))?", re.IGNORECASE | re.DOTALL)
_WORDS = ("name", "network", "rules")
"""The options whose values are kept as they are typed."""


def parse(text: Player | str) -> Player:
    """The player that text names, or the player itself.

    Such `text` is "greedy:noise=0.1", "level:3", or a `Model`'s file as in "ck.onnx:simulations=0".
    """
    if isinstance(text, Player):
        return text
    if isinstance(text, os.PathLike):
        return Model(text)
    if callable(text) and not isinstance(text, type):
        raise TypeError(
            "a function is not yet a player. Wrap it in players.Function if it takes a position "
            "and returns a move, or in players.Policy if it takes a batch and returns actions."
        )
    if not isinstance(text, str):
        raise TypeError(
            f"a player must be one of phutball.players or its text, not {type(text).__name__}. "
            f"{_choices()}"
        )
    if model := _model_in(text):
        return _read_model(model[1], model[2] or "")
    name, _, rest = (part.strip() for part in text.partition(":"))
    name = name.lower()
    try:
        if name == "level":
            if not (rest.isdecimal() and int(rest) in RUNGS):
                raise ValueError("there is no such level")
            return RUNGS[int(rest)]
        if name not in KINDS:
            raise ValueError("there is no such player")
        return KINDS[name](**_read_options(rest, ["name", *_option_names(KINDS[name])]))
    except OSError as error:
        raise NotationError(
            f"cannot read the player {text[:80]!r}: {error.filename}: {error.strerror}"
        ) from None
    except (ValueError, TypeError) as error:
        raise NotationError(
            f"cannot read the player {text[:80]!r}: {error}. {_choices()}"
        ) from None


def parse_stored(text: str) -> Player | None:
    """The built-in player that a name in a record or a dataset spells. It opens no file."""
    try:
        return None if "network" in text.lower() or is_model(text) else parse(text)
    except ValueError:
        return None


def settled(entrant: Player | str) -> Player | str:
    """One that can be parsed again without reading a file again. A level's text is its name."""
    player = parse(entrant)
    is_level = isinstance(entrant, str) and entrant.partition(":")[0].strip().lower() == "level"
    return entrant if is_level else player


def is_model(text: str) -> bool:
    return _model_in(text) is not None


def _model_in(text: str) -> re.Match[str] | None:
    """Another player's name or network may end as a model's file does."""
    is_other = text.partition(":")[0].strip().lower() in KINDS
    return None if is_other else _MODEL.fullmatch(text.strip())


def _read_model(path: str, text: str) -> Model:
    known = ["name", "features", *_option_names(Model)]
    try:
        options = _read_options(text, known)
    except ValueError as error:
        raise NotationError(
            f"cannot read the options of {path}: {error}. A model has {', '.join(known)}, as in "
            "'ck.onnx:simulations=0'."
        ) from None
    try:
        return Model(path, **options)
    except OSError as error:
        raise NotationError(f"cannot read the model {path}: {error.strerror}") from None


def is_source(text: str) -> bool:
    """Whether `text` names a player by where its code is, as commands' arguments may."""
    where, _, attribute = text.strip().rpartition(":")
    if where.lower() in ("level", *KINDS) or not _is_dotted(attribute):
        return False
    return where.endswith(".py") or _is_dotted(where)


def _is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _option_names(kind: type[Player]) -> list[str]:
    """Those that text can give, beside a name. It holds no function, nor what describes one."""
    fields = dataclasses.fields(kind)
    return [f.name for f in fields if f.kw_only and f.name not in ("name", "features", "version")]


def _choices() -> str:
    forms = [
        f"{name} ({', '.join(options)})" if (options := _option_names(kind)) else name
        for name, kind in KINDS.items()
    ]
    return (
        f"The players are level:1 to level:{len(RUNGS)}, {', '.join(forms)}, and a model's "
        "file such as ck.onnx; "
        "options are written as in 'alphabeta:nodes=5000,noise=0.1'."
    )


def _read_options(text: str, known: list[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for option in filter(str.strip, text.split(",")):
        name, _, value = (part.strip() for part in option.partition("="))
        name = name.lower()
        if name not in known:
            raise ValueError(f"it has no option {name[:40]!r}")
        if name in options:
            raise ValueError(f"{name} is given twice")
        options[name] = value if name in _WORDS else _option_value(name, value.lower())
    return options


def _option_value(name: str, text: str) -> object:
    if name in ("frame", "features"):
        return text
    if name == "quick":
        if text.count("@") != 1:
            raise ValueError(
                f"quick needs simulations and a share, as in 8@0.75, not {text[:40]!r}"
            )
        return tuple(_option_value("each part of quick", part) for part in text.split("@"))
    if text in ("true", "false"):
        return text == "true"
    try:
        number = float(text)
    except ValueError:
        raise ValueError(f"{name} needs a number, not {text[:40]!r}") from None
    return int(number) if number.is_integer() else number
