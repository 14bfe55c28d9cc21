"""Stored games as a table of turns, in board notation."""

import pyarrow as pa

from phutball import _native
from phutball.datasets import arrow
from phutball.datasets.columns import PLAYED, SIDES
from phutball.datasets.decoding import decoded
from phutball.datasets.selection import Selection

_SCHEMA = pa.schema(
    {
        "game": pa.int64(),
        "turn": pa.int32(),
        "side": pa.string(),
        "move": pa.string(),
        "ball": pa.string(),
        "search_value": pa.float32(),
    }
)


def table_of_turns(selection: Selection) -> pa.Table:
    parts = []
    for piece, indices in selection.indexed_pieces():
        source = decoded(piece, indices, [*PLAYED, "search_values"])
        turns = _native.list_turns(selection.rules, source)
        arrays = [
            arrow.numbers(turns["game"]),
            arrow.numbers(turns["turn"]),
            arrow.labels(SIDES, turns["side"]),
            *(arrow.strings(turns[f"{name}.offsets"], turns[name]) for name in ("move", "ball")),
            arrow.numbers(turns["search_value"]),
        ]
        parts.append(pa.RecordBatch.from_arrays(arrays, schema=_SCHEMA))
    table = pa.Table.from_batches(parts, _SCHEMA)
    return table if selection.order is None else table.sort_by("game")  # The sort is stable.
