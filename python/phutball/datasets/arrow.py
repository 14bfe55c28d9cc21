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
    values = np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))
    if dtype.kind != "f" or (valid := _valid(array)) is None:
        return values[array.offset :]
    return np.where(valid, values[array.offset :], np.nan)


def flags_of(column: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    """For a column without nulls."""
    array = _whole(column)
    return _bits(array.buffers()[1], array)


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


def packed(column: pa.ChunkedArray) -> pa.Array:
    """Each list of numbers as its bytes."""
    array = _whole(column)
    offsets, values = lists_of(array)
    bounds = offsets.astype(np.int64) * values.itemsize
    buffers = [_bitmap(_valid(array)), pa.py_buffer(bounds), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.large_binary(), len(array), buffers)


def unpacked(array: pa.Array, kind: pa.DataType, name: str) -> pa.Array:
    """The lists that `packed` was given, which were of this `kind`."""
    if array.null_count == len(array):  # Other tools give such a column any type.
        return pa.nulls(len(array), kind)
    if "binary" not in str(array.type):
        raise TypeError(f"the column {name!r} must be binary, not {array.type}")
    if array.type != pa.binary():  # pyarrow 17 cannot cast views.
        array = pa.array(array.to_pylist(), pa.binary())
    (bounds, data), width = strings_of(array), kind.value_type.byte_width
    if (bounds % width).any():
        raise ValueError(f"the column {name!r} must have {width} bytes for each entry")
    items = pa.Array.from_buffers(kind.value_type, len(data) // width, [None, pa.py_buffer(data)])
    buffers = [_bitmap(_valid(array)), pa.py_buffer(bounds // width)]
    return pa.Array.from_buffers(kind, len(array), buffers, children=[items])


def _valid(array: pa.Array) -> _Valid:
    return _bits(array.buffers()[0], array) if array.null_count else None


def _bits(bitmap: pa.Buffer | None, array: pa.Array) -> NDArray[np.bool_]:
    bits, end = np.frombuffer(bitmap or b"", np.uint8), array.offset + len(array)
    return np.unpackbits(bits, count=end, bitorder="little")[array.offset :].view(bool)


def _whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _bitmap(valid: _Valid) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
