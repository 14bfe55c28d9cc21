"""A position or a game, from the command line or from a file."""

import os.path
import re
import sys
from pathlib import Path

from phutball import Game, Position
from phutball._cli import streams
from phutball._decoding import read_text
from phutball._native import is_position


def read(source: str, rules: str | None = None) -> Game:
    """The game in the file `source`, or the position that it spells, as a game with no moves."""
    # Unlike Path.exists, this is false for text too long to be a file's name.
    if source != "-" and not os.path.exists(source):  # noqa: PTH110
        if re.search(r"[/\\]|\w\.[a-z]{2,8}$", source):
            raise ValueError(f"there is no file {source}")
        return Game(Position.parse(source, rules=rules))
    if source == "-":
        streams.require_input()
    try:
        text = read_text(sys.stdin.buffer if source == "-" else Path(source))
        if is_position(text):
            return Game(Position.parse(text, rules=rules))
        return Game._read(text, rules)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
