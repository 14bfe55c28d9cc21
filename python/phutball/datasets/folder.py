"""A folder of shards: what it lacks, and who may write to it."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from phutball._support.files import PARTIAL, sync_folder, write_atomically, write_new
from phutball.datasets.lock import locked
from phutball.datasets.scan import is_shard, scan, visible
from phutball.datasets.shard import FORMAT, Settings, Shard


def missing(shards: Sequence[Shard], games: int, size: int) -> Iterator[range]:
    """The games below `games` that no shard holds, cut at multiples of `size`."""
    first = 0
    for gap_end, resume in [*((shard.first, shard.end) for shard in shards), (games, games)]:
        while first < min(gap_end, games):
            end = min(gap_end, games, (first // size + 1) * size)
            yield range(first, end)
            first = end
        first = resume


def contents(folder: Path) -> list[str]:
    """What is visible in a folder that is to be written to, and need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; a dataset needs a folder")
    return visible(folder) if folder.is_dir() else []


def shard_name(first: int, ending: str = "") -> str:
    return f"games-{first:012}{ending}.parquet"


def store(folder: Path, first: int, data: bytes) -> None:
    """Add a shard to a folder that `claim` holds."""
    # After a renaming, a file of the usual name may hold other games. Shards are told apart by
    # what they hold, so any free name will do.
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    with _explained(folder):
        write_new((folder / shard_name(first, ending) for ending in endings), data)


def migrate(folder: Path, shards: Sequence[Shard], settings: Settings) -> None:
    """Bring a folder that `claim` holds to today's format, and to these settings.

    Each file is replaced whole by one with the same games, so a kill loses nothing. Other tools
    take the columns from the first file, which therefore goes last.
    """
    for shard in reversed(shards):
        if shard.version < FORMAT or shard.settings != settings:
            assert isinstance(shard.source, Path)
            with _explained(folder):
                write_atomically(shard.source, shard.rewritten(settings), through_links=False)


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[list[Shard]]:
    """Hold a folder for one job, and give the shards that it has already."""
    held = contents(folder)
    if held and not any(map(is_shard, held)):
        raise ValueError(
            f"{folder} already holds {held[0]!r}, which is no part of a dataset. "
            "Choose a new or empty folder."
        )
    with contextlib.ExitStack() as stack:
        with _explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            sync_folder(folder.parent)
            stack.enter_context(locked(folder))
        shards = scan(folder, reuse=True)
        for leftover in folder.glob(PARTIAL):
            leftover.unlink()
        yield shards


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(
            error.errno,
            f"cannot write to {folder}: {error.strerror}. The finished shards are whole, and "
            "the same job goes on from them once that is mended",
        ) from None
