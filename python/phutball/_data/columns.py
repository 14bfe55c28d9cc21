"""The core's columns as an Arrow table, and back, without copying.

Arrays are built from their buffers because `pyarrow.array` and `to_numpy` import pandas where it
is installed, which takes longer than many jobs.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball._data.shard import SCHEMA

Columns = dict[str, NDArray[Any]]
"""Each column under its name, and where it holds lists, their bounds under `name.offsets`."""

POLICY = ["policy_sizes", "policy_actions", "policy_weights"]
REPLAYED = ["start", "actions", "winner", *POLICY]


def to_table(
    columns: Columns, games: range, names: list[str], seats: NDArray[np.int64]
) -> pa.Table:
    """The table of `games`, in which `seats` holds Red's and Blue's indices in `names`."""
    winners, searched = columns["winner"], np.diff(columns["policy_sizes.offsets"]) > 0

    def lists(name: str, valid: NDArray[np.bool_] | None = None) -> pa.Array:
        buffers = [_bitmap(valid), pa.py_buffer(columns[f"{name}.offsets"])]
        values = [_numbers(columns[name])]
        return pa.Array.from_buffers(SCHEMA.field(name).type, len(games), buffers, children=values)

    arrays = [
        _numbers(np.arange(games.start, games.stop, dtype=np.int64)),
        *(_labels(names, seats[:, side]) for side in range(2)),
        _strings(columns["start.offsets"], columns["start"]),
        lists("actions"),
        _numbers(columns["turns"].astype(np.int32)),
        _labels(["red", "blue"], winners, winners >= 0),
        *(lists(name, searched) for name in POLICY),
    ]
    return pa.Table.from_arrays(arrays, schema=SCHEMA)


def from_table(table: pa.Table) -> Columns:
    """The `REPLAYED` columns of a table that was read from a shard."""
    columns: Columns = {}
    for name in ("actions", *POLICY):
        columns[f"{name}.offsets"], columns[name] = lists_of(table[name])
    _, offsets, text = table["start"].combine_chunks().buffers()
    columns["start.offsets"] = np.frombuffer(offsets, np.int32, len(table) + 1)
    columns["start"] = np.frombuffer(text, np.uint8)
    codes = {"red": 0, "blue": 1}
    columns["winner"] = np.array(
        [codes.get(side, -1) for side in table["winner"].to_pylist()], np.int8
    )
    return columns


def lists_of(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The offsets and the values of a column of lists, as it was read from a shard."""
    lists = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return _view(lists.offsets), _view(lists.values)


def _view(numbers: pa.Array) -> NDArray[Any]:
    dtype = np.dtype({"float": "float32"}.get(str(numbers.type), str(numbers.type)))
    data = numbers.buffers()[1] or b""
    return np.frombuffer(data, dtype, len(numbers), numbers.offset * dtype.itemsize)


def _bitmap(valid: NDArray[np.bool_] | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def _numbers(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _strings(offsets: NDArray[np.int32], text: NDArray[np.uint8] | bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def _labels(
    names: list[str], indices: NDArray[Any], valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    encoded = [name.encode() for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return _strings(offsets, b"".join(encoded)).take(_numbers(indices, valid))
