"""Writing a selection's games into a folder of their own."""

import contextlib
import itertools
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from phutball._native import Rules
from phutball._support.files import blamed_on, sync_folder, write_new
from phutball.datasets import arrow, shard
from phutball.datasets.folder import contents, locked, shard_name
from phutball.datasets.selection import Selection, as_array
from phutball.datasets.sharding import SHARDING


def save(selection: Selection, folder: Path) -> None:
    if selection.planned is None or shard.is_collection(selection.settings):
        write_folder(folder, _shards_of_collection(selection, folder))
    else:
        write_folder(folder, _shards_of_job(selection, selection.planned))


def _shards_of_job(selection: Selection, planned: int) -> Iterator[tuple[int, bytes]]:
    """All that a job has played, under the same numbers and settings, so that it can go on."""
    # Games are missing where a shard's first number is not the count of those before it.
    runs = itertools.groupby(
        selection.indexed_pieces(), lambda pair: pair[0].shard.first - pair[1][0]
    )
    for _, run in runs:
        for table in _full(piece.read(shard.SCHEMA.names) for piece, _ in run):
            yield table["game"][0].as_py(), shard.encode(table, selection.settings, planned)


def _shards_of_collection(selection: Selection, folder: Path) -> Iterator[tuple[int, bytes]]:
    """Any games, numbered from 0. The disk of `folder` may be used to put them in order."""
    jobs = {key: job for piece in selection.pieces for key, job in piece.shard.jobs.items()}
    tables = _in_order(selection, folder if folder.is_dir() else folder.parent)
    return collection(tables, len(selection), selection.rules, jobs)


def collection(
    tables: Iterable[pa.Table], games: int, rules: Rules, jobs: dict[str, shard.Settings]
) -> Iterator[tuple[int, bytes]]:
    """The shards of so many `games` of these `jobs`, each with the number of its first."""
    settings, first = collection_settings(rules), 0
    for table in _full(tables):
        numbers = arrow.numbers(np.arange(first, first + len(table), dtype=np.int64))
        sources = {key: jobs[key] for key in table["source_job"].unique().drop_null().to_pylist()}
        numbered = table.set_column(0, "game", numbers)
        yield first, shard.encode(numbered, settings, games, sources=sources)
        first += len(table)


def _in_order(selection: Selection, scratch: Path) -> Iterator[pa.Table]:
    """Its games, a span at a time. Each shard is read once, however they are shuffled."""
    columns, spans = shard.COLLECTION_SCHEMA.names, list(selection.spans())
    if selection.order is None or len(spans) == 1:
        yield from (selection.select(span).read(columns) for span in spans)
        return
    parts: list[list[int]] = [[] for _ in spans]
    numbers = itertools.count()
    with tempfile.TemporaryFile(prefix=".phutball-", dir=scratch) as file:
        with pa.ipc.new_file(file, shard.COLLECTION_SCHEMA) as dealt:
            for piece, indices in selection.indexed_pieces():
                places = as_array(indices)
                table = piece.read(columns).set_column(0, "game", arrow.numbers(places))
                table = table.take(arrow.numbers(places.argsort())).combine_chunks()
                goals = np.unique(np.sort(places) // len(spans[0]), True, return_counts=True)
                for span, first, count in zip(*goals, strict=True):
                    for batch in table.slice(first, count).to_batches():
                        dealt.write_batch(batch)
                        parts[span].append(next(numbers))
        reader = pa.ipc.open_file(file)
        for own in parts:
            table = pa.Table.from_batches(map(reader.get_batch, own))
            yield table.take(arrow.numbers(arrow.numbers_of(table["game"]).argsort()))


def collection_settings(rules: Rules) -> shard.Settings:
    """The id tells its shards from those of any other collection."""
    return {"kind": "collection", "rules": str(rules), "id": secrets.token_hex(8)}


def write_folder(folder: Path, shards: Iterable[tuple[int, bytes]]) -> None:
    """Write the shards into a hidden folder, and bring them into view once all are there."""
    require_empty(folder)
    # One that exists may be a mount point or the working folder, which must not be replaced.
    exists = folder.is_dir()
    hidden = (folder if exists else folder.parent) / f".phutball-saving-{secrets.token_hex(8)}"
    with contextlib.ExitStack() as stack:
        with blamed_on(folder):
            hidden.mkdir(parents=True)
        stack.callback(shutil.rmtree, hidden, ignore_errors=True)
        for first, data in shards:
            with blamed_on(folder):
                write_new([hidden / shard_name(first)], data)
        with blamed_on(folder):
            if exists:
                _move_shards(hidden, folder)
            else:
                hidden.rename(folder)
        sync_folder(hidden.parent)


def _move_shards(hidden: Path, folder: Path) -> None:
    with locked(folder), contextlib.ExitStack() as undo:
        require_empty(folder)
        for path in sorted(hidden.iterdir()):
            undo.callback((folder / path.name).unlink, missing_ok=True)
            path.rename(folder / path.name)
        undo.pop_all()


def require_empty(folder: Path) -> None:
    if held := contents(folder):
        raise ValueError(
            f"{folder} already holds {held[0]!r}, and saving replaces nothing. "
            "Choose a new or empty folder."
        )


def _full(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same games in tables that are each as large as a shard may be, but for the last."""
    waiting: list[pa.Table] = []
    games, size, most = 0, 0, SHARDING.get()
    for table in tables:
        while len(table):
            each = table.nbytes // len(table) + 1
            room = min(most.games - games, -((size - most.bytes) // each))
            waiting.append(table.slice(0, room))
            games, size = games + len(waiting[-1]), size + each * len(waiting[-1])
            table = table.slice(len(waiting[-1]))
            if games == most.games or size >= most.bytes:
                yield pa.concat_tables(waiting).combine_chunks()
                waiting, games, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()
