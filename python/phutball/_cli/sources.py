"""A position or games, from the command line or from a file."""

import os.path
import sys
from collections.abc import Iterable
from pathlib import Path

import phutball
from phutball import Game, NotationError, Position
from phutball._cli import streams
from phutball._cli.summary import stored
from phutball._native import is_position
from phutball._support.files import is_like_path
from phutball._support.reading import read_text
from phutball.game import parse_game
from phutball.players import Player
from phutball.players.boards import rules_for


def read(
    source: str, rules: str | None = None, *, many: bool = False, players: Iterable[Player] = ()
) -> list[Game]:
    """The games in the file `source`, or the position that it spells, as a game with no moves.

    A position that names no board is on that of any model among the `players`.
    """

    def at(text: str) -> list[Game]:
        return [Game(Position.parse(text, rules=rules_for(players, rules, text)))]

    # Unlike Path.exists, this is false for text too long to be a file's name.
    if source != "-" and not os.path.exists(source):  # noqa: PTH110
        if is_like_path(source):
            raise ValueError(f"there is no file {source}")
        return at(source)
    if source == "-":
        streams.require_input()
    try:
        text = read_text(sys.stdin.buffer if source == "-" else Path(source), many=many)
        if is_position(text):
            return at(text)
        return _one_or_many(text, rules) if many else [parse_game(text, rules)]
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _one_or_many(text: str, rules: str | None) -> list[Game]:
    try:
        return [parse_game(text, rules)]
    except (NotationError, phutball.IllegalMoveError):
        if rules is not None or len(games := Game.parse_all(text)) < 2:
            raise
        return games


def read_game(source: str, index: int | None, rules: str | None = None) -> Game:
    """The only game in `source`, or the one that `--game` names in a file or a dataset."""
    if not os.path.isdir(source):  # noqa: PTH112
        return chosen(read_file(source, rules), index)
    data = phutball.Dataset(source)
    if index is None:
        raise ValueError("choose one of the dataset's games with --game, as in --game 0")
    return data[index] if -len(data) <= index < 0 else _numbered_game(data, index)


def _numbered_game(data: "phutball.Dataset", number: int) -> Game:
    """The game with this number, which in an unfinished dataset is not its index."""
    games = stored(data)
    for piece, indices in games.indexed_pieces():
        if piece.shard.first <= number < piece.shard.end:
            return data[int(indices[number - piece.shard.first])]
    planned = games.planned or 0
    if 0 <= number < planned:
        cure = (
            ""
            if games.settings["kind"] == "collection"
            else "; running the same job again plays it"
        )
        raise ValueError(f"game {number} is missing{cure}")
    raise ValueError(f"there is no game {number}: the games are 0 to {planned - 1}")


def read_dataset(source: str) -> "phutball.Dataset":
    """The games of a folder, or of a file of records."""
    if os.path.isdir(source):  # noqa: PTH112
        return phutball.Dataset(source)
    if source != "-" and not os.path.exists(source):  # noqa: PTH110
        raise ValueError(f"there is no file or folder {source}")
    games = read_file(source)
    try:
        return phutball.Dataset.from_games(games)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_file(source: str, rules: str | None = None) -> list[Game]:
    """As `read`, for a command that also takes datasets."""
    if source.endswith(".parquet"):
        raise ValueError(f"{source} is not a dataset, which is a whole folder")
    return read(source, rules, many=True)


def chosen(games: list[Game], index: int | None) -> Game:
    if index is None and len(games) > 1:
        raise ValueError(f"choose one of the {len(games):,} games with --game, as in --game 0")
    if not -len(games) <= (index or 0) < len(games):
        raise ValueError(f"there is no game {index}: the games are 0 to {len(games) - 1}")
    return games[index or 0]
