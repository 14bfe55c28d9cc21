"""A position or a game, from the command line or from a file."""

import os.path
from pathlib import Path

from phutball import Game, Position


def read(source: str, rules: str | None = None) -> Game:
    """The game that `source` holds or names. A position is a game with no moves."""
    text = Path(source).read_text() if os.path.isfile(source) else source  # noqa: PTH113
    return Game(Position.parse(text, rules=rules))
