"""The dataset format: one Parquet file of consecutive games. docs/formats.md specifies it."""

import contextlib
import dataclasses
import hashlib
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phutball._support.files import Stamp, stamp
from phutball.datasets import arrow
from phutball.datasets.sharding import SHARDING

FORMAT = 3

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
        "search_values": pa.list_(pa.float32()),
        "resigned": pa.bool_(),
    }
)
PACKED = {"policy_actions": "policy_action_bytes", "policy_weights": "policy_weight_bytes"}
"""Lists, and the columns that store their bytes. They are nearly all of a shard with broad
policies, and pyarrow takes longer over lists, since it works out for each entry which one it is in.
"""
WORDS = ["tags", "comments"]
"""The columns that hold what a `Game` has beside its play, as JSON."""
COLLECTION_SCHEMA = pa.schema(
    [
        *SCHEMA,
        ("source_job", pa.string()),
        ("source_game", pa.int64()),
        *((name, pa.string()) for name in WORDS),
    ]
)
"""That of games which no one job played, and so must each say where they came from."""

Settings = dict[str, Any]

_SINCE = {"search_values": 2, "resigned": 3, "comments": 3}
"""The version that first had each column, where that is not 1."""
_KEY = b"phutball"
_CHECKSUM = b'"crc32": "'
_BLANK = b"00000000"
_PART_BYTES = 6 << 20
_CURE = "Move it out of the folder; running the same job again then plays what is missing."
_REWRITTEN = "To keep games that another tool wrote, read them and call Dataset.from_games(table)."


@dataclasses.dataclass(frozen=True, slots=True)
class Tally:
    """Counts that add up over shards."""

    games: int = 0
    red_wins: int = 0
    blue_wins: int = 0
    turns: int = 0
    actions: int = 0
    resigned: int = 0

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        wins = {row["values"]: row["counts"] for row in table["winner"].value_counts().to_pylist()}
        offsets, _ = arrow.lists_of(table["actions"])
        turns = int(arrow.numbers_of(table["turns"]).sum(dtype=np.int64))
        return cls(
            len(table),
            wins.get("red", 0),
            wins.get("blue", 0),
            turns,
            int(offsets[-1] - offsets[0]),
            int(arrow.flags_of(table["resigned"]).sum()),
        )

    def __add__(self, other: Self) -> "Tally":
        pairs = zip(dataclasses.astuple(self), dataclasses.astuple(other), strict=True)
        return Tally(*(mine + theirs for mine, theirs in pairs))


def is_collection(settings: Settings) -> bool:
    return bool(settings["kind"] == "collection")


def job_id(settings: Settings) -> str:
    """What `source_job` calls the job with these settings."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def encode(
    table: pa.Table,
    settings: Settings,
    planned: int,
    *,
    sources: dict[str, Settings] | None = None,
    replacing: "Shard | None" = None,
) -> bytes:
    """A shard's bytes. `planned` is the size of the whole job, so that a gap at the end shows.

    Whoever has opened a shard with the same games can go on reading the one `replacing` it.
    """
    tally = Tally.of(table)
    group_size = max(SHARDING.get().group_actions * tally.games // max(tally.actions, 1), 1)
    header = {
        "format": FORMAT,
        "job": settings,
        **({"sources": sources} if sources else {}),
        "first": table["game"][0].as_py(),
        "planned": planned,
        "tally": dataclasses.asdict(tally),
        **({"formerly": replacing.checksums} if replacing else {}),
        "crc32": _BLANK.decode(),
    }
    repetitive = ["red", "blue", "start", "winner", "turns", "source_job"]
    lists = ["actions", "policy_sizes", "search_values"]
    for name, stored in PACKED.items():
        table = table.set_column(SCHEMA.names.index(name), stored, arrow.packed(table[name]))
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        # This level only looks for repeats. Coding the weights' bytes would save a tenth of their
        # size, and take as long to undo as all the rest of a batch takes.
        compression_level={PACKED["policy_weights"]: -1},
        use_dictionary=repetitive + [f"{name}.list.element" for name in lists],
        column_encoding=dict.fromkeys(["game", "source_game"], "DELTA_BINARY_PACKED"),
        write_statistics=["game", "turns", "winner"],
        data_page_version="2.0",
        write_batch_size=1 << 14,
        store_schema=False,
    ) as writer:
        writer.write_table(table, replacing.group_size if replacing else group_size)
        writer.add_key_value_metadata({_KEY: json.dumps(header)})
    data = memoryview(blank := sink.getvalue().to_pybytes())
    at, checksum = _checksum(blank)
    return b"".join([data[:at], checksum, data[at + len(checksum) :]])


def unpacked(table: pa.Table) -> pa.Table:
    """The table with lists too, where it has only their bytes."""
    for name, stored in PACKED.items():
        if stored in table.column_names and name not in table.column_names:
            kind = SCHEMA.field(name).type
            chunks = [arrow.unpacked(chunk, kind, stored) for chunk in table[stored].chunks]
            table = table.append_column(name, pa.chunked_array(chunks, kind))
    return table


def _checksum(data: bytes) -> tuple[int, bytes]:
    """Where a shard's checksum stands, and what it should be: that of all the other bytes."""
    at = data.rfind(_CHECKSUM) + len(_CHECKSUM)
    view = memoryview(data)
    return at, b"%08x" % zlib.crc32(view[at + len(_BLANK) :], zlib.crc32(view[:at]))


@dataclasses.dataclass(eq=False, slots=True)
class Shard:
    """A shard that has been checked, in a file or in memory."""

    source: Path | bytes = dataclasses.field(repr=False)
    version: int
    is_packed: bool
    """Whether it holds the `PACKED` columns as bytes. Lists are read too."""
    settings: Settings
    sources: dict[str, Settings] | None
    first: int
    planned: int
    tally: Tally
    group_size: int
    """The games in each row group but the last."""
    checksum: bytes
    formerly: list[str]
    """The checksums that its file had before it was rewritten with the same games."""
    stamp: Stamp | None
    """That of the file when it was last found to have this checksum."""

    @classmethod
    def open(cls, source: Path | bytes) -> Self:
        """Check every byte, and read the header."""
        checked = stamp(source) if isinstance(source, Path) else None
        data = source.read_bytes() if isinstance(source, Path) else source
        name = source if isinstance(source, Path) else "a shard in memory"
        try:
            footer = pq.read_metadata(pa.BufferReader(data))
            text = (footer.metadata or {}).get(_KEY)
            header = None if text is None else json.loads(text)
            version = None if header is None else int(header["format"])
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
            raise ValueError(f"{name} is cut short or damaged. {_CURE}") from None
        if header is None or version is None:
            raise ValueError(
                f"{name} is not a phutball shard, or has lost its metadata. {_CURE} {_REWRITTEN}"
            )
        if version > FORMAT:
            raise ValueError(
                f"{name} has dataset format {version}, and this release reads up to {FORMAT}. "
                "Upgrade phutball to read it."
            )
        at, checksum = _checksum(data)
        if data[at : at + len(checksum)] != checksum:
            raise ValueError(
                f"{name} has been altered: its checksum does not match. {_CURE} {_REWRITTEN}"
            )
        return cls(
            source=source,
            version=version,
            is_packed=PACKED["policy_actions"] in footer.schema.names,
            settings=header["job"],
            sources=header.get("sources"),
            first=header["first"],
            planned=header["planned"],
            tally=Tally(**header["tally"]),
            group_size=footer.row_group(0).num_rows,
            checksum=checksum,
            formerly=header.get("formerly", []),
            stamp=checked,
        )

    @property
    def name(self) -> str:
        """What messages call it."""
        return str(self.source) if isinstance(self.source, Path) else "the dataset in memory"

    @property
    def end(self) -> int:
        """The number after that of its last game."""
        return self.first + self.tally.games

    @property
    def layout(self) -> tuple[int, bool]:
        """Other tools can read shards as one table only if this is the same for all."""
        return self.version, self.is_packed

    @property
    def checksums(self) -> list[str]:
        return [*self.formerly, self.checksum.decode()]

    @property
    def jobs(self) -> dict[str, Settings]:
        """The jobs that played its games, under their ids."""
        if is_collection(self.settings):
            return self.sources or {}
        return {job_id(self.settings): self.settings}

    def read(self, columns: Sequence[str], groups: Sequence[int]) -> pa.Table:
        """The games of these row groups, with any columns of `COLLECTION_SCHEMA`."""
        with self._opened() as opened:
            file = pq.ParquetFile(opened, pre_buffer=False)
            # pyarrow's threads would not survive the fork that data loaders make.
            table = file.read_row_groups(groups, self._stored(columns), use_threads=False)
        return self._completed(table, columns)

    def parts(self, columns: Sequence[str], groups: Sequence[int]) -> Iterator[pa.Table]:
        """As `read`, in parts that stay in the cache. Policies then decode a quarter faster."""
        with self._opened() as opened:
            games = max(self.tally.games * _PART_BYTES // opened.size(), 1)
            file = pq.ParquetFile(opened, pre_buffer=False)
            for part in file.iter_batches(games, groups, self._stored(columns), use_threads=False):
                yield self._completed(pa.Table.from_batches([part]), columns)

    def rewritten(self, settings: Settings) -> bytes:
        """A job's shard in today's format."""
        groups = range(-(-self.tally.games // self.group_size))
        table = self.read(SCHEMA.names, groups).combine_chunks()
        return encode(table, settings, self.planned, replacing=self)

    def _stored(self, columns: Sequence[str]) -> list[str]:
        """Those of them that its file has, and `game`."""
        schema = COLLECTION_SCHEMA if is_collection(self.settings) else SCHEMA
        wanted = (name for name in schema.names if name in columns or name == "game")
        held = [name for name in wanted if self.version >= _SINCE.get(name, 1)]
        return [PACKED.get(name, name) for name in held] if self.is_packed else held

    def _completed(self, table: pa.Table, columns: Sequence[str]) -> pa.Table:
        stored = (table := unpacked(table)).schema.names
        arrays = [table[name] if name in stored else self._implied(name, table) for name in columns]
        return pa.Table.from_arrays(arrays, schema=pa.schema(map(COLLECTION_SCHEMA.field, columns)))

    def _implied(self, column: str, table: pa.Table) -> pa.Array | pa.ChunkedArray:
        if column == "source_game":
            return table["game"]
        if column == "source_job":
            return arrow.labels([job_id(self.settings)], np.zeros(len(table), np.int8))
        if column == "resigned":
            return arrow.flags(np.zeros(len(table), bool))
        return pa.nulls(len(table), COLLECTION_SCHEMA.field(column).type)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[pa.NativeFile]:
        """Its bytes, checked again if the file may have changed since it was last checked."""
        if not isinstance(self.source, Path):
            yield pa.BufferReader(self.source)
            return
        now = stamp(self.source)
        if now is not None and now == self.stamp:
            with pa.OSFile(os.fsencode(self.source)) as file:
                yield file
            return
        data = self.source.read_bytes()
        if _checksum(data)[1] != self.checksum:
            self._follow(data)
        self.stamp = now
        yield pa.BufferReader(data)

    def _follow(self, data: bytes) -> None:
        """Take up its file's new bytes, if they are known to hold the same games."""
        with contextlib.suppress(ValueError):
            if self.checksum.decode() in (new := Shard.open(data)).checksums:
                self.version, self.is_packed = new.layout
                self.checksum, self.formerly = new.checksum, new.formerly
                return
        raise ValueError(f"{self.name} has changed since the dataset was opened. {_CURE}")
