"""The entries of stored policies, read from their Parquet pages.

Broad policies are nearly all of a shard, and this reads them several times as fast as pyarrow does.
It knows only what `shard.encode` writes. Anything else is left to pyarrow.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from phutball._native import Entries

COLUMNS = ["policy_actions", "policy_weights"]

# The numbers that parquet.thrift gives to kinds of page, to encodings and to types of field.
_DICTIONARY_PAGE, _DATA_PAGE_V2 = 2, 3
_PLAIN, _RLE_DICTIONARY = 0, 8
_TRUE, _FALSE, _INT32, _INT64, _STRUCT = 1, 2, 5, 6, 12
_LONGEST_HEADER = 256


class _Unknown(Exception):
    """The pages are not as this module expects."""


class _Page(NamedTuple):
    encoding: int | None
    """None for a dictionary."""
    entries: int
    values: NDArray[np.uint8]


def read_entries(file: pa.NativeFile, groups: Sequence[int], count: int) -> Entries | None:
    """The entries of these row groups, or None unless there are `count` and they can be read."""
    entries, footer = Entries(count), pq.read_metadata(file)
    try:
        for group in map(footer.row_group, groups):
            chunks = {c.path_in_schema: c for c in map(group.column, range(group.num_columns))}
            actions, weights = (_pages(file, chunks[f"{name}.list.element"]) for name in COLUMNS)
            dictionary = b""
            for page in actions:
                if page.encoding is None:
                    dictionary = page.values.tobytes()
                else:
                    _require(page.encoding == _RLE_DICTIONARY or not page.entries)
                    _require(entries.add_actions(page.values, page.entries, dictionary))
            for page in weights:
                _require(page.encoding == _PLAIN and entries.add_weights(page.values))
    except (_Unknown, KeyError):
        return None
    return entries if entries.lengths == (count, count) else None


def _require(condition: bool) -> None:
    if not condition:
        raise _Unknown


def _pages(file: pa.NativeFile, chunk: pq.ColumnChunkMetaData) -> Iterator[_Page]:
    _require(chunk.compression == "ZSTD")
    start = chunk.dictionary_page_offset if chunk.has_dictionary_page else chunk.data_page_offset
    end = start + chunk.total_compressed_size
    while start < end:
        unread = iter(text := file.read_at(_LONGEST_HEADER, start))
        header = _struct(unread)
        kind, size, stored_size = header[1], header[2], header[3]
        _require(kind in (_DICTIONARY_PAGE, _DATA_PAGE_V2))
        encoding, entries, levels, is_compressed = None, 0, 0, True
        if kind == _DATA_PAGE_V2:
            page = header[8]
            encoding, entries, levels = page[4], page[1] - page[2], page[5] + page[6]
            is_compressed = page.get(7, True)
        start += len(text) - len(bytes(unread))
        file.seek(start + levels)
        values = file.read_buffer(stored_size - levels)
        if is_compressed and size > levels:
            values = pa.decompress(values, size - levels, "zstd")
        yield _Page(encoding, entries, np.frombuffer(values, np.uint8)[: size - levels])
        start += stored_size


def _struct(unread: Iterator[int]) -> dict[int, Any]:
    """The fields of a structure in Thrift's compact protocol, by their numbers."""
    fields: dict[int, Any] = {}
    number = 0
    while byte := next(unread, 0):
        step, kind = divmod(byte, 16)
        _require(step > 0 and kind in (_TRUE, _FALSE, _INT32, _INT64, _STRUCT))
        number += step
        if kind == _STRUCT:
            fields[number] = _struct(unread)
        elif kind in (_TRUE, _FALSE):
            fields[number] = kind == _TRUE
        else:
            fields[number] = _varint(unread) // 2  # The lowest bit is the sign, and none has one.
    return fields


def _varint(unread: Iterator[int]) -> int:
    byte = next(unread, 0)
    return byte if byte < 128 else byte - 128 + 128 * _varint(unread)
