"""Stored games."""

import bisect
import itertools
import operator
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self, SupportsIndex

import pyarrow as pa

from phutball._data.batches import TrainingBatch, batches
from phutball._data.scan import scan
from phutball._data.shard import Shard, Tally
from phutball._files import expanded
from phutball._game import Game
from phutball._native import Rows, Rules
from phutball._pickles import Versioned

_GAME_COLUMNS = ["game", "red", "blue", "start", "actions"]


def local_path(path: str | os.PathLike[str], name: str) -> Path:
    """A dataset's folder, from a user's argument."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{name} must be the path of a folder, not {type(path).__name__}")
    if path == "" or "://" in str(path):
        raise ValueError(f"{name} must be the path of a local or mounted folder, not {path!r}")
    return expanded(path)


class Dataset(Versioned):
    """The games in a folder that `selfplay` or `tournament` wrote, in order of their numbers.

    Opening checks every shard, and warns if the job is unfinished. `data[i]` is a `Game`.
    """

    __module__ = "phutball"
    _played = 0  # How many of its games the call that returned it had to play.

    def __init__(self, path: str | os.PathLike[str]) -> None:
        path = local_path(path, "path").absolute()
        if not path.exists():
            raise FileNotFoundError(f"there is no folder {path}")
        if not path.is_dir():
            raise ValueError(f"{path} is a file; a dataset is a whole folder")
        shards = scan(path)
        if not shards:
            raise ValueError(f"{path} holds no games: it has no Parquet shard")
        self._hold(shards)
        self._warn_if_unfinished(path)

    @classmethod
    def _of(cls, shards: list[Shard]) -> Self:
        dataset = cls.__new__(cls)
        dataset._hold(shards)
        return dataset

    def _hold(self, shards: list[Shard]) -> None:
        self._shards, self._settings = shards, shards[0].settings
        self._offsets = [0, *itertools.accumulate(shard.tally.games for shard in shards)]
        self._planned = max(shard.planned for shard in shards)
        self._cached: tuple[int, pa.Table] | None = None

    def _warn_if_unfinished(self, path: Path) -> None:
        if len(self) < self._planned:
            warnings.warn(
                f"{path} is unfinished: it holds {len(self):,} of {self._planned:,} games. "
                "Running the same job again plays the rest.",
                stacklevel=3,
            )

    @property
    def rules(self) -> Rules:
        """The rules of all its games."""
        return Rules.parse(self._settings["rules"])

    def table(self) -> pa.Table:
        """Every game as one Arrow table, in memory."""
        return pa.concat_tables(shard.read() for shard in self._shards)

    def batches(
        self,
        batch_size: int,
        *,
        shuffle: bool = False,
        mirror: bool = False,
        seed: int = 0,
        features: Literal["jumps"] | None = None,
    ) -> Iterator[TrainingBatch]:
        """One pass over every action, replayed into arrays. The last batch may be short.

        Args:
            shuffle: Mix the rows across games and shards, in bounded memory. Otherwise they come
                in order of game and action.
            mirror: Exchange left and right in a random half of the rows, in all arrays alike.
            seed: Change it for each epoch.
            features: With "jumps", observations also show where jumps lead.
        """
        return batches(self._shards, Rows(self.rules, batch_size, shuffle, mirror, seed, features))

    def __len__(self) -> int:
        return self._offsets[-1]

    def __getitem__(self, index: SupportsIndex) -> Game:
        if not -len(self) <= (row := operator.index(index)) < len(self):
            raise IndexError(f"there is no game {row} in a dataset of {len(self):,}")
        row %= len(self)
        which = bisect.bisect_right(self._offsets, row) - 1
        cached = self._cached
        if cached is None or cached[0] != which:
            cached = self._cached = which, self._shards[which].read(_GAME_COLUMNS)
        (stored,) = cached[1].slice(row - self._offsets[which], 1).to_pylist()
        return _replay(stored, self._shards[which])

    def __iter__(self) -> Iterator[Game]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        unfinished = f" of {self._planned:,} (unfinished)" if len(self) < self._planned else ""
        return f"<Dataset: {len(self):,}{unfinished} games on {self.rules}>"

    def _numbered(self, number: int) -> Game:
        """The game with this number, which in an unfinished dataset is not its index."""
        for offset, shard in zip(self._offsets, self._shards, strict=False):
            if shard.first <= number < shard.end:
                return self[offset + number - shard.first]
        if 0 <= number < self._planned:
            raise ValueError(f"game {number} is missing; running the same job again plays it")
        raise ValueError(f"there is no game {number}: the games are 0 to {self._planned - 1}")

    def _summary(self) -> dict[str, Any]:
        tally = sum((shard.tally for shard in self._shards), Tally())
        return {
            "games": tally.games,
            "planned": self._planned,
            "red_wins": tally.red_wins,
            "blue_wins": tally.blue_wins,
            "truncated": tally.games - tally.red_wins - tally.blue_wins,
            "turns": tally.turns,
            "actions": tally.actions,
            "shards": len(self._shards),
            "settings": self._settings,
        }

    def _state(self) -> dict[str, Any]:
        sources = (shard.source for shard in self._shards)
        return {"shards": [str(s) if isinstance(s, Path) else s for s in sources]}

    def _restore(self, state: dict[str, Any]) -> None:
        self._hold([Shard.open(Path(s) if isinstance(s, str) else s) for s in state["shards"]])


def _replay(stored: dict[str, Any], shard: Shard) -> Game:
    try:
        game = Game(stored["start"])
        for move in game.position._moves_from(stored["actions"]):
            game.play(move)
    except ValueError as error:
        raise ValueError(f"{shard.name}: game {stored['game']} does not replay: {error}") from None
    game.tags.update(Red=stored["red"], Blue=stored["blue"], Game=str(stored["game"]))
    return game
