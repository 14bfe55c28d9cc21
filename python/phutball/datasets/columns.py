"""The core's columns of games as an Arrow table, and back."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball.datasets import arrow
from phutball.datasets.shard import SCHEMA

Columns = dict[str, NDArray[Any]]
"""Each column under its name, and where it holds lists, their bounds under `name.offsets`."""

SIDES = ["red", "blue"]
SEARCHED = ["policy_sizes", "policy_actions", "policy_weights", "search_values"]
"""The lists that are null for a game without a search."""
PLAYED = ["game", "start", "actions", "turns", "winner", "resigned"]


def to_table(columns: Columns, first: int, red: pa.Array, blue: pa.Array) -> pa.Table:
    """The table of these games, numbered from `first`."""

    def lists(name: str, *, null_if_empty: bool) -> pa.Array:
        offsets = columns[f"{name}.offsets"]
        return arrow.lists(offsets, columns[name], np.diff(offsets) > 0 if null_if_empty else None)

    winners = columns["winner"]
    arrays = [
        arrow.numbers(np.arange(first, first + len(winners), dtype=np.int64)),
        red,
        blue,
        arrow.strings(columns["start.offsets"], columns["start"]),
        lists("actions", null_if_empty=False),
        arrow.numbers(columns["turns"].astype(np.int32)),
        arrow.labels(SIDES, winners, winners >= 0),
        *(lists(name, null_if_empty=True) for name in SEARCHED),
        arrow.flags(columns["resigned"]),
    ]
    return pa.Table.from_arrays(arrays, schema=SCHEMA)


def from_table(table: pa.Table) -> Columns:
    """The `PLAYED` columns of a table that was read from shards, and any `SEARCHED` ones."""
    columns = {
        "game": arrow.numbers_of(table["game"]),
        "turns": arrow.numbers_of(table["turns"]).view(np.uint32),
        "resigned": arrow.flags_of(table["resigned"]),
    }
    for name in ("actions", *SEARCHED):
        absent = name not in table.column_names
        lists = pa.nulls(len(table), SCHEMA.field(name).type) if absent else table[name]
        columns[f"{name}.offsets"], columns[name] = arrow.lists_of(lists)
    columns["start.offsets"], columns["start"] = arrow.strings_of(table["start"])
    columns["winner"] = winner_codes(table["winner"])
    return columns


def winner_codes(winners: pa.Array | pa.ChunkedArray) -> NDArray[np.int8]:
    codes = {side: code for code, side in enumerate(SIDES)}
    return np.array([codes.get(side, -1) for side in winners.to_pylist()], np.int8)
