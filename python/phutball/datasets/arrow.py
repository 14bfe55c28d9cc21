"""numpy arrays as Arrow arrays, and back, mostly without copying.

Arrays are built from their buffers because `pyarrow.array` and `to_numpy` import pandas where it
is installed, which takes longer than many jobs.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_Valid = NDArray[np.bool_] | None
"""False where an entry is null."""


def numbers(values: NDArray[Any], valid: _Valid = None) -> pa.Array:
    """NaN becomes null, which an average passes over, and which leaves a table equal to itself."""
    if values.dtype.kind == "f":
        valid = ~np.isnan(values)
    buffers = [_bitmap(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def flags(values: NDArray[np.bool_]) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bitmap(values)])


def lists(offsets: NDArray[np.int32], values: NDArray[Any], valid: _Valid = None) -> pa.Array:
    buffers, items = [_bitmap(valid), pa.py_buffer(offsets)], numbers(values)
    return pa.Array.from_buffers(pa.list_(items.type), len(offsets) - 1, buffers, children=[items])


def strings(offsets: NDArray[np.int32], text: NDArray[np.uint8] | bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def labels(names: list[str], indices: NDArray[Any], valid: _Valid = None) -> pa.Array:
    """The name for each index."""
    encoded = [name.encode() for name in names]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return strings(offsets, b"".join(encoded)).take(numbers(indices, valid))


def numbers_of(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Only a column of floats may have nulls, which become NaN."""
    array = _whole(column)
    dtype = np.dtype({"float": "float32"}.get(str(array.type), str(array.type)))
    (bitmap, data), end = array.buffers(), array.offset + len(array)
    values = np.frombuffer(data or b"", dtype, end)[array.offset :]
    if dtype.kind != "f" or not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(bitmap, np.uint8), count=end, bitorder="little")
    return np.where(valid[array.offset :], values, np.nan)


def flags_of(column: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    """For a column without nulls."""
    array = _whole(column)
    bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    flags = np.unpackbits(bits, count=array.offset + len(array), bitorder="little")
    return flags[array.offset :].view(bool)


def lists_of(column: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The offsets and the values. The first offset need not be 0."""
    array = _whole(column)
    return numbers_of(array.offsets), numbers_of(array.values)


def strings_of(column: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The offsets and the bytes."""
    array = _whole(column)
    _, offsets, text = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    return bounds, np.frombuffer(text or b"", np.uint8)


def _whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _bitmap(valid: _Valid) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
