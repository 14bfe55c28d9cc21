"""What ratings need to know of stored games, as arrays."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball._data import arrow, repeats
from phutball._data.dataset import Dataset
from phutball._data.shard import is_collection
from phutball._data.view import Piece

Numbers = NDArray[np.int64]
Vector = NDArray[np.float64]


@dataclasses.dataclass(frozen=True)
class Games:
    """Games between numbered players. Each field has an entry for each game."""

    red: Numbers
    blue: Numbers
    score: Vector
    """Red's points: 1, 0, or a half if the game was truncated."""
    start: Numbers
    """The same for games that began in the same position."""
    play: Numbers
    """The same for games that also had the same actions."""

    def __len__(self) -> int:
        return len(self.red)

    def points_of(self, player: int) -> Vector:
        """For games in all of which it played."""
        return np.where(self.red == player, self.score, 1 - self.score)

    def where(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    def renumbered(self, numbers: Numbers) -> Self:
        """The same games, with player `i` called `numbers[i]`."""
        return dataclasses.replace(self, red=numbers[self.red], blue=numbers[self.blue])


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


def read(datasets: Iterable[Dataset]) -> tuple[list[str], Games]:
    """The players' names in order, and each game between two different named players, once."""
    seen: dict[str | None, int] = {None: 0, "": 0}
    jobs: dict[str | None, int] = {}
    parts = [_columns(piece, seen, jobs) for piece in _with_two_players(datasets)]
    if not parts:
        return [], Games(*np.zeros((5, 0), np.int64))
    job, number, *fields = map(np.concatenate, zip(*parts, strict=True))
    games = Games(*fields)
    _, once = classes(job, number, games.red, games.blue, games.play)
    once = once[((games.red != games.blue) & (games.red > 0) & (games.blue > 0))[once]]
    games = games.where(once)

    name_of = {code: name for name, code in seen.items() if name}
    codes = sorted(np.union1d(games.red, games.blue).tolist(), key=name_of.__getitem__)
    numbers = np.zeros(len(seen), np.int64)
    numbers[codes] = range(len(codes))
    return [name_of[code] for code in codes], games.renumbered(numbers)


def read_as(names: list[str], data: Dataset) -> Games:
    """All the games in order, with each player numbered by its place in `names`."""
    codes: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    parts = [_columns(piece, codes, {})[2:] for piece in data._view.pieces]
    return Games(*map(np.concatenate, zip(*parts, strict=True)))


def _with_two_players(datasets: Iterable[Dataset]) -> Iterator[Piece]:
    for piece in (piece for data in datasets for piece in data._view.pieces):
        if is_collection(settings := piece.shard.settings) or len(settings["names"]) > 1:
            yield piece


def _columns(
    piece: Piece, names: dict[str | None, int], jobs: dict[str | None, int]
) -> list[NDArray[Any]]:
    """The games' jobs and their numbers there, and then the fields of `Games`.

    Names and jobs become codes, and new ones are added to the two dicts.
    """
    table = piece.read(["source_job", "source_game", "red", "blue", "start", "winner", "actions"])
    numbers = table["source_game"]
    return [
        _mapped(table["source_job"], lambda job: jobs.setdefault(job, len(jobs))),
        arrow.numbers_of(numbers.fill_null(-1) if numbers.null_count else numbers),
        _mapped(table["red"], lambda name: names.setdefault(name, len(names))),
        _mapped(table["blue"], lambda name: names.setdefault(name, len(names))),
        scores(table["winner"]),
        repeats.digests_of_starts(table),
        repeats.digests_of_games(table),
    ]


def _mapped(column: pa.ChunkedArray, meaning: Callable[[str | None], float]) -> NDArray[Any]:
    """What `meaning` makes of each entry. It is asked once for each distinct one."""
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    meanings = [meaning(entry) for entry in encoded.dictionary.to_pylist()]
    return np.array(meanings).take(arrow.numbers_of(encoded.indices))
