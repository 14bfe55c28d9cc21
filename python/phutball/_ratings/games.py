"""What ratings need to know of stored games, as arrays."""

import dataclasses
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from phutball.datasets import arrow, repeats
from phutball.datasets.dataset import Dataset, games_of
from phutball.datasets.selection import Piece, Selection
from phutball.datasets.shard import Settings, is_collection
from phutball.players.participant import Participant

Numbers = NDArray[np.int64]
Vector = NDArray[np.float64]

_COLUMNS = ["red", "blue", "start", "winner", "actions"]


class Columns:
    """A dataclass whose fields are arrays of one length."""

    def where(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))


@dataclasses.dataclass(frozen=True)
class Games(Columns):
    """Games between numbered players. Each field has an entry for each game."""

    red: Numbers
    blue: Numbers
    score: Vector
    """Red's points: 1, 0, or a half if the game was truncated."""
    start: Numbers
    """The same for games that began in the same position."""
    play: Numbers
    """The same for games that also had the same actions and the same result."""
    footing: Numbers
    """The same for games that began with one side to move and the ball on one row. It is not 0."""

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.red)

    @property
    def players(self) -> tuple[Numbers, Numbers]:
        """Each game's two players, whatever their colours, with the lower number first."""
        return np.minimum(self.red, self.blue), np.maximum(self.red, self.blue)

    def points_of(self, player: int | Numbers) -> Vector:
        """Those of one who played in all the games, or of one player for each game."""
        return np.where(self.red == player, self.score, 1 - self.score)

    def renumbered(self, numbers: Numbers) -> Self:
        """The same games, with player `i` called `numbers[i]`."""
        return dataclasses.replace(self, red=numbers[self.red], blue=numbers[self.blue])


@dataclasses.dataclass(frozen=True)
class Seat:
    """A name in one job's games, or in games that no job played."""

    name: str
    participant: Participant | None
    run: Hashable
    """Tells jobs apart, and also two folders of one job, in which a function may have differed."""


@dataclasses.dataclass(frozen=True)
class Origins:
    """Where each game is from: the number of a job or a collection, and the game's number there."""

    source: Numbers
    number: Numbers


def classes(*columns: NDArray[Any]) -> tuple[Numbers, Numbers]:
    """Number the distinct rows in sorted order. Gives each row's number, and a row for each."""
    order = np.lexsort(columns[::-1])
    is_new = np.arange(len(order)) == 0
    for column in columns:
        is_new[1:] |= np.diff(column[order]) != 0
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(is_new) - 1
    return numbers, order[is_new]


def scores(winners: pa.ChunkedArray) -> Vector:
    """Red's points in each game, from the column `winner`."""
    return _mapped(winners, {"red": 1.0, "blue": 0.0, None: 0.5}.__getitem__)


def plays(table: pa.Table) -> Numbers:
    """`Games.play`. Two games with the same actions differ if another side resigned."""
    return repeats.digests_of_games(table) ^ (2 * scores(table["winner"])).astype(np.int64)


def read(datasets: Iterable[Dataset]) -> tuple[list[Seat], Games, Origins]:
    """The games between two different named players, and their seats in the jobs' order."""
    names: dict[str | None, int] = {None: 0, "": 0}
    runs: dict[tuple[str, Path | None], int] = {}
    sources: dict[str, int] = {}
    jobs: dict[str, Settings] = {}
    parts = []
    for piece in _with_two_players(datasets):
        jobs.update((shard := piece.shard).jobs)
        folder = shard.source.parent if isinstance(shard.source, Path) else None
        table = piece.read(["game", "source_job", "source_game", *_COLUMNS])
        keys, job = _encoded(table["source_job"])
        keys = [key or shard.settings["id"] for key in keys]
        numbers = table["source_game"].fill_null(0), table["game"]
        parts.append(
            [
                np.array([runs.setdefault((key, folder), len(runs)) for key in keys])[job],
                np.array([sources.setdefault(key, len(sources)) for key in keys])[job],
                np.where(
                    np.array([key in jobs for key in keys])[job], *map(arrow.numbers_of, numbers)
                ),
                *_columns(table, names),
            ]
        )
    if not parts:
        return [], Games(*np.zeros((6, 0), np.int64)), Origins(*np.zeros((2, 0), np.int64))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    red, blue = columns[3:5]
    run, source, number, *fields = (c[(red != blue) & (red > 0) & (blue > 0)] for c in columns)
    games = Games(*fields)

    runs_twice, sides = np.tile(run, 2), np.append(games.red, games.blue)
    seat_of, examples = classes(runs_twice, sides)
    run_of, name_of = list(runs), {code: name or "" for name, code in names.items()}
    stored = {key: {p.name: p for p in Participant.all_in(job)} for key, job in jobs.items()}
    seats, places = [], []
    for own_run, side in zip(runs_twice[examples].tolist(), sides[examples].tolist(), strict=True):
        name, known = name_of[side], stored.get(run_of[own_run][0], {})
        seats.append(Seat(name, known.get(name), run_of[own_run]))
        places.append((own_run, list(known).index(name)) if name in known else (len(runs), side))
    order = sorted(range(len(seats)), key=places.__getitem__)
    red, blue = np.split(np.argsort(order)[seat_of], 2)
    games = dataclasses.replace(games, red=red, blue=blue)
    return [seats[index] for index in order], games, Origins(source, number)


def once(games: Games, origins: Origins) -> Games:
    """Each game as often as the source that has it most often, so that overlap adds nothing."""
    game = classes(games.red, games.blue, games.play)[0]
    rows = classes(game, origins.source, origins.number)[1]
    copies, firsts = classes(game[rows], origins.source[rows])
    copy = np.arange(len(rows)) - firsts[copies]
    return games.where(rows[classes(game[rows], copy)[1]])


def read_as(names: list[str], stored: Selection) -> Games:
    """All the games in order, with each player numbered by its place in `names`."""
    codes: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return Games.joined(Games(*_columns(p.read(_COLUMNS), codes)) for p in stored.pieces)


def _with_two_players(datasets: Iterable[Dataset]) -> Iterator[Piece]:
    for piece in (piece for data in datasets for piece in games_of(data).pieces):
        if is_collection(settings := piece.shard.settings) or len(settings["names"]) > 1:
            yield piece


def _columns(table: pa.Table, names: dict[str | None, int]) -> list[NDArray[Any]]:
    """The fields of `Games`. Names become codes, and new ones are added to the dict."""
    footings = pc.replace_substring_regex(table["start"], r" ball [a-z](\d+).*", r" \1")
    return [
        _mapped(table["red"], lambda name: names.setdefault(name, len(names))),
        _mapped(table["blue"], lambda name: names.setdefault(name, len(names))),
        scores(table["winner"]),
        repeats.digests_of_starts(table),
        plays(table),
        _mapped(footings, lambda text: 1 + zlib.crc32(str(text).encode())),
    ]


def _mapped(column: pa.ChunkedArray, meaning: Callable[[str | None], float]) -> NDArray[Any]:
    """What `meaning` makes of each entry. It is asked once for each distinct one."""
    entries, indices = _encoded(column)
    return np.array(list(map(meaning, entries))).take(indices)


def _encoded(column: pa.ChunkedArray) -> tuple[list[Any], NDArray[Any]]:
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    return encoded.dictionary.to_pylist(), arrow.numbers_of(encoded.indices)
