"""Games from outside, as `Game`s or as a table, checked by replay and made into shards."""

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball import _native
from phutball.datasets import arrow, shard, words
from phutball.datasets.columns import SEARCHED, Columns, to_table, winner_codes
from phutball.datasets.saving import collection_settings
from phutball.datasets.sharding import SHARDING
from phutball.game import Game

_TABLES_HAVE = ("__arrow_c_stream__", "collect_schema", "fetchnumpy", "columns")
# Another collection's `source_job` is left out, since it means nothing without that one's header.
_OURS = [name for name in shard.COLLECTION_SCHEMA.names if name != "source_job"]
_OURS += shard.PACKED.values()


def shards_of(games: Any) -> list[shard.Shard]:
    """Shards in memory."""
    shards: list[shard.Shard] = []
    rules, first = None, 0
    is_table = isinstance(games, dict) or any(hasattr(games, name) for name in _TABLES_HAVE)
    for given in _parts_of_table(games) if is_table else _tables_of_games(games):
        columns, rules = _native.check_games(_columns(given, first), rules, first)
        assert rules is not None
        settings = shards[0].settings if shards else collection_settings(rules)
        table = _completed(given, columns, first)
        first += len(table)
        shards.append(shard.Shard.open(shard.encode(table, settings, first)))
    if not shards:
        raise ValueError("there are no games to make a dataset of")
    return shards


def _parts_of_table(games: Any) -> Iterator[pa.Table]:
    try:
        table = pa.table(_readable(games))
    except pa.ArrowException as error:
        raise ValueError(f"cannot read the table: {' '.join(map(str, error.args))}") from None
    for name in ("start", "actions"):
        if name not in table.column_names:
            raise ValueError(f"the table needs a column {name!r}, as a dataset's own table has")
    table = table.select([name for name in _OURS if name in table.column_names])
    table = table.drop_columns([name for name in shard.WORDS if _is_the_users(table, name)])
    size = SHARDING.get().games
    return (shard.unpacked(table.slice(first, size)) for first in range(0, len(table), size))


def _is_the_users(table: pa.Table, name: str) -> bool:
    """Whether a column only shares the name of one of ours, which hold JSON objects."""
    return name in table.column_names and not any(
        isinstance(cell, str) and cell.startswith("{") for cell in table[name].to_pylist()
    )


def _readable(games: Any) -> Any:
    """Another tool's table, as something from which Arrow takes every value and every null."""
    if hasattr(games, "fetchnumpy") and not hasattr(games, "__arrow_c_stream__"):
        games = games.fetchnumpy()  # A DuckDB connection that has run a query.
    if hasattr(games, "collect_schema") and hasattr(games, "collect"):
        games = games.collect()  # A lazy frame of polars.
    if isinstance(games, dict) or hasattr(games, "iloc"):
        # Their other columns may hold anything.
        return {name: _unmasked(games[name], name) for name in _OURS if name in games}
    # polars otherwise gives strings that pyarrow 17 cannot cast.
    return games.to_arrow() if hasattr(games, "to_arrow") else games


def _unmasked(column: Any, name: str) -> Any:
    """Arrow would drop the masks of DuckDB's arrays, and read what lies under them as values."""
    if not isinstance(column, list) and getattr(column, "dtype", None) != np.dtype(object):
        return column
    cells = column if isinstance(column, list) else column.tolist()
    unmasked = [cell.tolist() if np.ma.is_masked(cell) else cell for cell in cells]
    try:
        return pa.array(unmasked, from_pandas=True)
    except pa.ArrowException as error:
        raise ValueError(f"cannot read the column {name}: {error}") from None


def _tables_of_games(games: Any) -> Iterator[pa.Table]:
    if isinstance(games, str | bytes | os.PathLike) or not isinstance(games, Iterable):
        raise TypeError(
            f"games must be a list of Games or a table, not {type(games).__name__}. "
            "Game.load_all reads a file of records, and pyarrow.parquet.read_table a table."
        )
    rows = itertools.starmap(_row, enumerate(games))
    while part := list(itertools.islice(rows, SHARDING.get().games)):
        yield pa.Table.from_pylist(part)


def _row(row: int, game: Any) -> dict[str, Any]:
    if not isinstance(game, Game):
        raise TypeError(f"row {row}: each game must be a Game, not {type(game).__name__}")
    start = game.positions[0]
    return {
        "start": start.text,
        "actions": _native.actions_of(start, game.moves),
        "winner": game.winner and str(game.winner),
        "resigned": game.resigned is not None,
        **words.of_game(row, game),
    }


def _columns(given: pa.Table, first: int) -> Columns:
    """What the core checks. It works out `turns` itself, and `winner` unless a side resigned."""
    for name in ("start", "actions"):
        if given[name].null_count:
            raise ValueError(
                f"row {first + given[name].to_pylist().index(None)}: {name} is missing"
            )
    columns: Columns = {
        "turns": np.zeros(len(given), np.uint32),
        "winner": winner_codes(_column(given, "winner")),
        "resigned": arrow.flags_of(_column(given, "resigned").fill_null(False)),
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
        column = _without_views(given[name]).combine_chunks().cast(kind)
        column.validate(full=True)
    except pa.ArrowException:
        expected = shard.COLLECTION_SCHEMA.field(name).type
        raise TypeError(f"the column {name!r} must be {expected}, not {given[name].type}") from None
    return column


def _without_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """pyarrow casts a list view to a list by keeping its offsets, which gives other lists."""
    if not (pa.types.is_list_view(column.type) or pa.types.is_large_list_view(column.type)):
        return column

    def listed(views: pa.Array) -> pa.Array:
        offsets = np.cumsum([0, *views.value_lengths().fill_null(0).to_pylist()])
        return pa.LargeListArray.from_arrays(offsets, views.flatten(), mask=views.is_null())

    return pa.chunked_array(map(listed, column.chunks))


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
    said = {name: _column(given, name) for name in ("red", "blue", *shard.WORDS)}
    said = words.checked(said, first)
    table = to_table(columns, first, said["red"], said["blue"])
    for name in {"turns", "winner"} & set(given.column_names):
        pairs = zip(_column(given, name).to_pylist(), table[name].to_pylist(), strict=True)
        for row, (stated, found) in enumerate(pairs, first):
            if stated != found:
                raise ValueError(f"row {row}: {name} is {stated!r}, but the actions give {found!r}")
    numbered = [name for name in ("source_game", "game") if name in given.column_names]
    numbers = _column(given, numbered[0]) if numbered else table["game"]
    origins = [_column(given, "source_job"), numbers, said["tags"], said["comments"]]
    return pa.Table.from_arrays([*table.columns, *origins], schema=shard.COLLECTION_SCHEMA)
