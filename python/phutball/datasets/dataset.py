"""Stored games."""

import contextlib
import numbers
import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball import _native
from phutball._native import Rules
from phutball._support import tables
from phutball._support.encoding import Encoding, Frame
from phutball._support.pickles import Versioned
from phutball.datasets import importing, repeats, resignations, saving
from phutball.datasets.batches import TrainingBatch, batches
from phutball.datasets.folder import local_path
from phutball.datasets.lookup import Lookup
from phutball.datasets.scan import scan
from phutball.datasets.selection import Indices, Piece, Selection
from phutball.datasets.shard import SCHEMA, WORDS, Shard
from phutball.datasets.shares import share
from phutball.datasets.summary import Summary, as_html, summary_of
from phutball.datasets.turns import table_of_turns
from phutball.game import Game


class Dataset(Versioned):
    """The games in the folder at `path`, which a job or `save` wrote, in order of number.

    Opening checks every shard, and warns if the job is unfinished. `data[i]` is a `Game`. A slice,
    indices or a mask give a selection: a `Dataset` that reads the same files and copies no games. A
    null in a mask counts as false. A notebook shows what it holds, and `display.replay` browses it.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        path = local_path(path, "path").absolute()
        if not path.exists():
            raise FileNotFoundError(f"there is no folder {path}")
        if not path.is_dir():
            raise ValueError(f"{path} is a file; a dataset is a whole folder")
        shards = scan(path)
        if not shards:
            raise ValueError(f"{path} holds no games: it has no Parquet shard")
        self._games, self._lookup = Selection.whole(shards), Lookup()
        self._games.warn_if_unfinished(path)

    @classmethod
    def from_games(cls, games: Iterable[Game] | Any) -> "Dataset":
        """A dataset in memory, of games that are each checked by playing through them.

        An illegal action, or a result or a policy that does not fit, is an error that names the
        row.

        Args:
            games: `Game` objects, whose "Red" and "Blue" tags name the players. Tags, comments and
                resignations are kept, and an unfinished game counts as truncated. Or an Arrow
                table, a pandas or polars frame, lazy or not, or a DuckDB result, with the columns
                of `table`. Only `start` and `actions` are needed, and columns of your own are left
                out.
        """
        if isinstance(games, cls):
            return games  # Its games alone would lose their policies and values.
        return dataset_of(Selection.whole(importing.shards_of(games)))

    @classmethod
    def concat(cls, datasets: Iterable["Dataset | str | os.PathLike[str]"]) -> "Dataset":
        """A selection of the games of `datasets` or folders in turn, which share their rules."""
        if isinstance(datasets, Dataset | str) or not isinstance(datasets, Iterable):
            raise TypeError(f"datasets must be a list, not {type(datasets).__name__}")
        opened = [data if isinstance(data, Dataset) else Dataset(data) for data in datasets]
        if not opened:
            raise ValueError("there are no datasets to join")
        for index, data in enumerate(opened):
            if data.rules != opened[0].rules:
                raise ValueError(
                    f"games under different rules cannot be joined: dataset {index} is on "
                    f"{data.rules}, and dataset 0 is on {opened[0].rules}"
                )
        return dataset_of(Selection.concat([data._games for data in opened]))

    @property
    def rules(self) -> Rules:
        """The rules of all its games."""
        return self._games.rules

    def split(self, fraction: float, *, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """Two selections: the rest, and a random `fraction` of the games, drawn by `seed`.

        Both keep their order. Equal games stay on one side, so the sizes can be a little off, and
        games that are all equal cannot be split.
        """
        if not isinstance(fraction, numbers.Real) or isinstance(fraction, bool):
            raise TypeError(f"fraction must be a number, not {type(fraction).__name__}")
        if not 0 <= fraction <= 1:
            raise ValueError(f"fraction must be from 0 to 1, not {fraction}")
        count = round(fraction * len(self))
        if 0 < fraction < 1 and len(self) > 1:
            count = min(max(count, 1), len(self) - 1)
        chosen = repeats.sample(self._games, count, seed)
        return self._select(np.flatnonzero(~chosen)), self._select(np.flatnonzero(chosen))

    def save(self, path: str | os.PathLike[str]) -> "Dataset":
        """Write its games in full-sized shards to the new or empty folder `path`, and open that.

        All of a job's games keep their numbers and settings, so the job can go on in the copy.
        Anything else becomes a collection, whose games are numbered from 0 and keep their tags and
        comments. No job can add to a collection.
        """
        folder = local_path(path, "path").absolute()
        if not len(self):
            raise ValueError("there are no games to save")
        saving.save(self._games, folder)
        return dataset_of(Selection.whole(scan(folder)))

    def summary(self) -> Summary:
        """Its players, results and lengths, which print as they do in `phutball show`."""
        return summary_of(self._games)

    def table(self) -> pa.Table:
        """One Arrow table in memory, with a row for each game and the columns of the format.

        It has `tags` and `comments` if any game does. A selection's games keep their numbers.
        """
        table = self._games.read([*SCHEMA.names, *WORDS])
        return table.drop_columns([name for name in WORDS if table[name].null_count == len(table)])

    def moves(self) -> pa.Table:
        """One Arrow table in memory, with a row for each turn.

        Its columns are `game`, the game's index in this dataset and its row in `table`; `turn`,
        counted from 1 over both sides; `side`; `move`, in board notation; `ball`, the ball's point
        after it; and `search_value`, that of the turn's first action, or null.
        """
        return table_of_turns(self._games)

    def false_resignations(self) -> tuple[int, int]:
        """`(won, played_on)`: how often a side that would have resigned went on to win.

        A tenth of the games of self-play with `resign` are played to their end. `played_on` counts
        those in which a side would have resigned, and `won` those that it won all the same.
        """
        return resignations.false_resignations(self._games)

    def batches(
        self,
        batch_size: int,
        *,
        shuffle: bool = False,
        mirror: bool = False,
        seed: int = 0,
        part: tuple[int, int] | None = None,
        features: Literal["jumps"] | None = None,
        frame: Frame = "mover",
    ) -> Iterator[TrainingBatch]:
        """One pass over every action that was played, as a `TrainingBatch` at a time.

        Args:
            batch_size: The rows in each batch. The last may be short.
            shuffle: Without it, the rows come in order of game and action. With it, up to 4.2
                million rows are mixed as a whole. A larger dataset is taken in pools of about that
                size, each drawn from all over it, so memory grows no further. The order depends
                on the seed and on how the games are cut into shards.
            mirror: Exchange left and right in a random half of the rows, in all arrays alike.
            seed: Change it for each epoch.
            part: `(worker, workers)` gives one worker's share, which is a run of whole games. The
                shares do not depend on the seed, never overlap, and together hold every row. All
                have the same number of batches, if they have so many rows: a smaller share ends in
                a few short ones.
            features: With "jumps", observations also show where jumps lead.
            frame: With "ball", observations, masks, actions and policies are rolled so that the
                ball lies in the centre, after any mirroring.
        """
        worker, workers = _checked_part((0, 1) if part is None else part)
        encoding = Encoding(features=features, frame=frame)
        rows = _native.Batches(self.rules, shuffle, mirror, seed, worker, encoding)
        batch_size = _native.integer(batch_size, "batch_size", 1, 1 << 20)
        own, sizes = share(self._games, worker, workers, batch_size)
        return batches(self._games.select(own), own.start, rows, sizes, shuffle=shuffle)

    def __len__(self) -> int:
        return len(self._games)

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Game: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> "Dataset": ...
    def __getitem__(self, key: Any) -> "Game | Dataset":
        if isinstance(key, slice):
            return self._select(range(len(self))[key])
        if not hasattr(key, "__index__") or getattr(key, "ndim", 0) > 0:
            return self._select(_native.chosen_rows(_without_nulls(key), len(self), "game"))
        if not -len(self) <= (index := operator.index(key)) < len(self):
            raise IndexError(f"there is no game {index} in a dataset of {len(self):,}")
        return self._lookup.game(*self._games.locate(index % len(self)))

    def __iter__(self) -> Iterator[Game]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Dataset: {self._headline}>"

    def _repr_html_(self) -> str:
        details = as_html(self._games, self.__getitem__) if len(self) else ""
        return tables.paragraph(self._headline) + details

    @property
    def _headline(self) -> str:
        games = self._games
        unfinished = f" of {games.planned:,} (unfinished)" if games.is_unfinished else ""
        counts = ", ".join(f"{count:,} {how}" for how, count in games.counts.items())
        origin = f" ({counts})" if games.counts.get("read") else ""
        return f"{len(self):,}{unfinished} games on {self.rules}{origin}"

    def _select(self, indices: Indices) -> "Dataset":
        return dataset_of(self._games.select(indices))

    def _state(self) -> dict[str, Any]:
        pieces = self._games.pieces
        sources = (piece.shard.source for piece in pieces)
        state = {
            "shards": [str(s) if isinstance(s, Path) else s for s in sources],
            "checksums": [piece.shard.checksum for piece in pieces],
        }
        if self._games.planned is not None:
            return state
        rows = [piece.rows for piece in pieces]
        return state | {"rows": rows, "order": self._games.order, "rules": self.rules}

    def _restore(self, state: dict[str, Any]) -> None:
        opened = {s: Shard.open(Path(s) if isinstance(s, str) else s) for s in set(state["shards"])}
        shards = [opened[source] for source in state["shards"]]
        for shard, checksum in zip(shards, state.get("checksums", ()), strict=False):
            if checksum.decode() not in shard.checksums:
                raise ValueError(f"{shard.name} has changed since the dataset was pickled")
        if "rows" in state:
            pieces = list(map(Piece, shards, state["rows"]))
            self._games = Selection(state["rules"], pieces, state["order"])
        else:
            self._games = Selection.whole(shards)
        self._lookup = Lookup()


def dataset_of(games: Selection) -> Dataset:
    """What a user is given of some games."""
    data = Dataset.__new__(Dataset)
    data._games, data._lookup = games, Lookup()
    return data


def games_of(data: Dataset) -> Selection:
    """What the package works with. It is the only way into a dataset."""
    return data._games


def _checked_part(part: Any) -> tuple[int, int]:
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise TypeError(f"part must be a pair (worker, workers), not {part!r}")
    workers = _native.integer(part[1], "part's count of workers", 1, 1 << 30)
    return _native.integer(part[0], "part's worker", 0, workers - 1), workers


def _without_nulls(key: Any) -> Any:
    """Comparing a truncated game's `winner` gives null. As in SQL, that chooses nothing."""
    with contextlib.suppress(pa.ArrowException, TypeError, ValueError):
        if (array := np.asarray(key)).dtype == object and array.ndim == 1:
            return np.asarray(pa.array(array, pa.bool_(), from_pandas=True).fill_null(False))
    return key
