"""A position or a game, from the command line or from a file."""

import contextlib
import os.path
import sys
from pathlib import Path

import phutball
from phutball import Game, Position
from phutball._cli import streams
from phutball._decoding import read_text
from phutball._files import is_like_path, require_svg_name
from phutball._native import is_position


def read(source: str, rules: str | None = None) -> Game:
    """The game in the file `source`, or the position that it spells, as a game with no moves."""
    # Unlike Path.exists, this is false for text too long to be a file's name.
    if source != "-" and not os.path.exists(source):  # noqa: PTH110
        if is_like_path(source):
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


def read_game(source: str, index: int | None, rules: str | None = None) -> Game:
    """As `read`, or the game that `--game` names in a dataset."""
    if not os.path.isdir(source):  # noqa: PTH112
        if index is not None or source.endswith(".parquet"):
            raise ValueError(f"{source} is not a dataset, which is a whole folder")
        return read(source, rules)
    from phutball._data.summary import numbered_game  # It loads pyarrow.

    data = phutball.Dataset(source)
    if index is None:
        raise ValueError("choose one of the dataset's games with --game, as in --game 0")
    return data[index] if -len(data) <= index < 0 else numbered_game(data, index)


def is_same_file(source: str, path: Path | None) -> bool:
    with contextlib.suppress(OSError):
        return path is not None and path.is_file() and path.samefile(source)
    return False


def protect(source: str, svg: Path | None) -> None:
    """Refuse to save a picture over what it shows, or under the name of another kind of file."""
    if is_same_file(source, svg):
        raise ValueError(f"the picture would replace {source}; give --svg another name")
    if svg is not None:
        require_svg_name(svg)
