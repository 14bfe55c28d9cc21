"""Games from outside, as `Game`s or as a table, checked by replay and made into shards."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball import _native
from phutball._data import arrow, shard
from phutball._data.columns import SEARCHED, Columns, to_table
from phutball._data.saving import collection_settings
from phutball._game import Game

_TABLES_HAVE = ("__arrow_c_stream__", "columns")


def shards_of(games: Any) -> list[shard.Shard]:
    """Shards in memory."""
    shards: list[shard.Shard] = []
    rules, first = None, 0
    is_table = isinstance(games, dict) or any(hasattr(games, name) for name in _TABLES_HAVE)
    for given in _parts_of_table(games) if is_table else _tables_of_games(games):
        checked = _native.check_games(_columns(given, first), rules, first)
        assert checked.rules is not None
        if rules is None:
            rules, settings = checked.rules, collection_settings(checked.rules)
        table = _completed(given, checked.columns, first)
        first += len(table)
        shards.append(shard.Shard.open(shard.encode(table, settings, first)))
    if not shards:
        raise ValueError("there are no games to make a dataset of")
    return shards


def _parts_of_table(games: Any) -> Iterator[pa.Table]:
    if hasattr(games, "iloc"):
        # pandas' other columns may hold anything. In ours, Arrow would drop the masks of DuckDB's
        # arrays, and read what lies under them as values.
        ours = [name for name in shard.SCHEMA.names if name in games.columns]
        games = games[ours].assign(
            **{name: games[name].map(_unmasked) for name in ours if games[name].dtype == object}
        )
    elif hasattr(games, "to_arrow"):
        games = games.to_arrow()  # polars otherwise gives strings that pyarrow 17 cannot cast.
    try:
        table = pa.table(games)
    except pa.ArrowException as error:
        raise ValueError(f"cannot read the table: {' '.join(map(str, error.args))}") from None
    for name in ("start", "actions"):
        if name not in table.column_names:
            raise ValueError(f"the table needs a column {name!r}, as a dataset's own table has")
    table = table.select([name for name in shard.SCHEMA.names if name in table.column_names])
    return (table.slice(first, shard.MAX_GAMES) for first in range(0, len(table), shard.MAX_GAMES))


def _unmasked(cell: Any) -> Any:
    return cell.tolist() if np.ma.is_masked(cell) else cell


def _tables_of_games(games: Any) -> Iterator[pa.Table]:
    if isinstance(games, str | bytes | os.PathLike) or not isinstance(games, Iterable):
        raise TypeError(
            f"games must be a list of Games or a table, not {type(games).__name__}. "
            "Game.load_all reads a file of records, and pyarrow.parquet.read_table a table."
        )
    rows = itertools.starmap(_row, enumerate(games))
    while part := list(itertools.islice(rows, shard.MAX_GAMES)):
        yield pa.Table.from_pylist(part)


def _row(row: int, game: Any) -> dict[str, Any]:
    if not isinstance(game, Game):
        raise TypeError(f"row {row}: each game must be a Game, not {type(game).__name__}")
    if not all(isinstance(text, str) for tag in game.tags.items() for text in tag):
        raise TypeError(f"row {row}: the names and values of tags must be strings")
    names, start = {name.lower(): value for name, value in game.tags.items()}, game._positions[0]
    return {
        "red": names.get("red"),
        "blue": names.get("blue"),
        "start": start.text,
        "actions": start._actions_of(game._moves),
        "tags": json.dumps(game.tags),
    }


def _columns(given: pa.Table, first: int) -> Columns:
    """What the core checks. It works out `turns` and `winner` itself."""
    for name in ("start", "actions"):
        if given[name].null_count:
            raise ValueError(
                f"row {first + given[name].to_pylist().index(None)}: {name} is missing"
            )
    columns: Columns = {
        "turns": np.zeros(len(given), np.uint32),
        "winner": np.zeros(len(given), np.int8),
    }
    columns["start.offsets"], columns["start"] = arrow.strings_of(_column(given, "start"))
    for name in ("actions", *SEARCHED):
        columns[f"{name}.offsets"], columns[name] = _lists(given, name, first)
    return columns


def _column(given: pa.Table, name: str, kind: pa.DataType | None = None) -> pa.Array:
    """A column with the type of a shard's. One that is absent is all null."""
    kind = kind or shard.COLLECTION_SCHEMA.field(name).type
    # Other tools give a column of nothing but nulls any type.
    if name not in given.column_names or given[name].null_count == len(given):
        return pa.nulls(len(given), kind)
    try:
        return given[name].combine_chunks().cast(kind)
    except pa.ArrowException:
        expected = shard.COLLECTION_SCHEMA.field(name).type
        raise TypeError(f"the column {name!r} must be {expected}, not {given[name].type}") from None


def _lists(given: pa.Table, name: str, first: int) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The offsets and the values, from lists of numbers of any type."""
    lists = _column(given, name, pa.list_(pa.float64()))
    offsets = np.cumsum([0, *lists.value_lengths().fill_null(0).to_pylist()], dtype=np.int32)
    values = lists.flatten().to_numpy(zero_copy_only=False)  # A null becomes NaN.
    dtype = np.dtype(shard.SCHEMA.field(name).type.value_type.to_pandas_dtype())
    with np.errstate(all="ignore"):
        converted = values.astype(dtype)
    if dtype.kind == "u" and len(unfit := np.flatnonzero(converted != values)):
        row = first + np.searchsorted(offsets, unfit[0], side="right") - 1
        raise ValueError(f"row {row}: {name} cannot hold {values[unfit[0]]:g}")
    return offsets, converted


def _completed(given: pa.Table, columns: Columns, first: int) -> pa.Table:
    """The table of a collection, if the results that were given are those of the replay."""
    table = to_table(columns, first, _column(given, "red"), _column(given, "blue"))
    for name in {"turns", "winner"} & set(given.column_names):
        pairs = zip(_column(given, name).to_pylist(), table[name].to_pylist(), strict=True)
        for row, (stated, found) in enumerate(pairs, first):
            if stated != found:
                raise ValueError(f"row {row}: {name} is {stated!r}, but the actions give {found!r}")
    numbers = _column(given, "game") if "game" in given.column_names else table["game"]
    origins = [_column(given, "source_job"), numbers, _column(given, "tags")]
    return pa.Table.from_arrays([*table.columns, *origins], schema=shard.COLLECTION_SCHEMA)
