"""What `display.play` makes of its arguments."""

import os
import re
from types import EllipsisType
from typing import Any

from phutball._native import Position
from phutball._play import saved
from phutball._play.exercises import REFUTER, Attempt, Defence
from phutball._play.session import Session
from phutball.game import as_game
from phutball.players import Player
from phutball.players.text import KINDS, is_model
from phutball.side import Side
from phutball.tactics import Proof, Puzzle

_USUAL = "level:10"


def session_for(
    subject: Any,
    opponent: Player | str | EllipsisType | None,
    side: Side | str | None,
    seed: int | None,
    **setting: Any,
) -> Session:
    """`...` is an argument that was left out. `setting` has `rules`, `start` and `handicap`."""

    def rival(default: str | None) -> Player | str | None:
        return default if opponent is ... else opponent

    def refuse(what: str, **others: object) -> None:
        for name in (name for name, value in others.items() if value):
            raise TypeError(f"{name} cannot be given with {what}, which has its own")

    if _is_opponent(subject):
        if opponent is not ...:
            raise TypeError("the opponent is given twice")
        subject, opponent = ..., subject
    elif isinstance(subject, Position):
        refuse("a position", start=setting["start"])
        subject, setting["start"] = ..., subject
    if subject is ...:
        return Session.new(rival(_USUAL), side=side or "red", seed=seed, **setting)
    if isinstance(subject, Proof):
        refuse("a proof", opponent=opponent is not ..., side=side, **setting)
        return Defence(subject)
    if isinstance(subject, Puzzle | list | tuple):
        refuse("a puzzle", side=side, **setting)
        puzzles = [subject] if isinstance(subject, Puzzle) else list(subject)
        if not puzzles or not all(isinstance(puzzle, Puzzle) for puzzle in puzzles):
            raise TypeError("a list to play must hold puzzles, and at least one")
        return Attempt(puzzles, rival(REFUTER), seed)
    game = as_game(subject)
    refuse("a game", **setting)
    return saved.resumed(game, rival(saved.built_in_opponent(game, side)), side, seed)


def _is_opponent(subject: object) -> bool:
    """A function or a mere word is a mistaken one, which `players.parse` will explain."""
    if isinstance(subject, os.PathLike):
        return is_model(os.fsdecode(subject))
    if not isinstance(subject, str):
        return subject is None or isinstance(subject, Player) or callable(subject)
    word = re.fullmatch(r"(?i)\s*([a-z]{3,})\s*(:.*)?", subject)
    if word and word[1].lower() in ("level", *KINDS):
        return True
    if re.match(r"\s*[\[{]|.*\n", subject.strip()):
        return False
    return is_model(subject) or bool(word and not os.path.isfile(subject))  # noqa: PTH113
