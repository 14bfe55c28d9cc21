"""Players as people type them."""

import dataclasses
from typing import Any

from phutball._native import NotationError
from phutball.players.kinds import AlphaBeta, Engine, Greedy, Mcts, Player, Random
from phutball.players.ladder import RUNGS

KINDS: dict[str, type[Player]] = {
    "random": Random,
    "greedy": Greedy,
    "alphabeta": AlphaBeta,
    "engine": Engine,
    "mcts": Mcts,
}


def parse(text: Player | str) -> Player:
    """The player that text such as "greedy:noise=0.1" or "level:3" names, or the player itself."""
    if isinstance(text, Player):
        return text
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
        return None if "network" in text.lower() else parse(text)
    except ValueError:
        return None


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
        f"The players are level:1 to level:{len(RUNGS)}, {', '.join(forms)}; "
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
        options[name] = value if name in ("name", "network") else _option_value(name, value.lower())
    return options


def _option_value(name: str, text: str) -> bool | int | float | str:
    if name == "frame":
        return text
    if text in ("true", "false"):
        return text == "true"
    try:
        number = float(text)
    except ValueError:
        raise ValueError(f"{name} needs a number, not {text[:40]!r}") from None
    return int(number) if number.is_integer() else number
