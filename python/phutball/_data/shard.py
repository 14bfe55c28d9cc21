"""The dataset format: one Parquet file of consecutive games. docs/datasets.md specifies it."""

import dataclasses
import json
import zlib
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT = 1

SCHEMA = pa.schema(
    {
        "game": pa.int64(),
        "red": pa.string(),
        "blue": pa.string(),
        "start": pa.string(),
        "actions": pa.list_(pa.uint16()),
        "turns": pa.int32(),
        "winner": pa.string(),
        "policy_sizes": pa.list_(pa.uint8()),
        "policy_actions": pa.list_(pa.uint16()),
        "policy_weights": pa.list_(pa.float32()),
    }
)

_KEY = b"phutball"
_CHECKSUM = b'"crc32": "'
_BLANK = b"00000000"
_CURE = "Move it out of the folder; running the same job again then plays what is missing."


@dataclasses.dataclass(frozen=True, slots=True)
class Tally:
    """Counts that add up over shards."""

    games: int = 0
    red_wins: int = 0
    blue_wins: int = 0
    turns: int = 0
    actions: int = 0

    def __add__(self, other: Self) -> "Tally":
        pairs = zip(dataclasses.astuple(self), dataclasses.astuple(other), strict=True)
        return Tally(*(mine + theirs for mine, theirs in pairs))


def encode(table: pa.Table, settings: dict[str, Any], planned: int, tally: Tally) -> bytes:
    """A shard's bytes. `planned` is the size of the whole job, so that a gap at the end shows."""
    header = {
        "format": FORMAT,
        "job": settings,
        "first": table["game"][0].as_py(),
        "planned": planned,
        "tally": dataclasses.asdict(tally),
        "crc32": _BLANK.decode(),
    }
    repetitive = ["red", "blue", "start", "winner", "turns"]
    lists = ["actions", "policy_sizes", "policy_actions"]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        SCHEMA,
        compression="zstd",
        use_dictionary=repetitive + [f"{name}.list.element" for name in lists],
        column_encoding={"game": "DELTA_BINARY_PACKED"},
        write_statistics=["game", "turns", "winner"],
        write_batch_size=1 << 14,
        store_schema=False,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_KEY: json.dumps(header)})
    data = memoryview(blank := sink.getvalue().to_pybytes())
    at, checksum = _checksum(blank)
    return b"".join([data[:at], checksum, data[at + len(checksum) :]])


def _checksum(data: bytes) -> tuple[int, bytes]:
    """Where a shard's checksum stands, and what it should be: that of all the other bytes."""
    at = data.rfind(_CHECKSUM) + len(_CHECKSUM)
    view = memoryview(data)
    return at, b"%08x" % zlib.crc32(view[at + len(_BLANK) :], zlib.crc32(view[:at]))


@dataclasses.dataclass(frozen=True, slots=True)
class Shard:
    """A shard that has been checked, in a file or in memory."""

    source: Path | bytes = dataclasses.field(repr=False)
    settings: dict[str, Any]
    first: int
    planned: int
    tally: Tally
    checksum: bytes

    @classmethod
    def open(cls, source: Path | bytes) -> Self:
        """Check every byte, and read the header."""
        data = source.read_bytes() if isinstance(source, Path) else source
        name = source if isinstance(source, Path) else "a shard in memory"
        try:
            text = (pq.read_metadata(pa.BufferReader(data)).metadata or {}).get(_KEY)
            header = None if text is None else json.loads(text)
            version = None if header is None else int(header["format"])
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
            raise ValueError(f"{name} is cut short or damaged. {_CURE}") from None
        if header is None or version is None:
            raise ValueError(f"{name} is not a phutball shard, or has lost its metadata. {_CURE}")
        if version > FORMAT:
            raise ValueError(
                f"{name} has dataset format {version}, and this release reads up to {FORMAT}. "
                "Upgrade phutball to read it."
            )
        at, checksum = _checksum(data)
        if data[at : at + len(checksum)] != checksum:
            raise ValueError(f"{name} has been altered: its checksum does not match. {_CURE}")
        tally = Tally(**header["tally"])
        return cls(source, header["job"], header["first"], header["planned"], tally, checksum)

    @property
    def name(self) -> str:
        """What messages call it."""
        return str(self.source) if isinstance(self.source, Path) else "the dataset in memory"

    @property
    def end(self) -> int:
        """The number after that of its last game."""
        return self.first + self.tally.games

    def read(self, columns: list[str] | None = None) -> pa.Table:
        """Its games, checked again in case the file has changed since it was opened."""
        data = self.source.read_bytes() if isinstance(self.source, Path) else self.source
        if _checksum(data)[1] != self.checksum:
            raise ValueError(f"{self.name} has changed since the dataset was opened. {_CURE}")
        # pyarrow's threads would not survive the fork that data loaders make.
        file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
        return file.read(columns, use_threads=False).replace_schema_metadata(None)
