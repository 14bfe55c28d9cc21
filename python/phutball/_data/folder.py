"""A folder of shards: what it lacks, and who may write to it."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from phutball._data.lock import locked
from phutball._data.scan import differences, is_shard, scan, visible
from phutball._data.shard import FORMAT, Shard, is_collection
from phutball._files import PARTIAL, sync_folder, write_atomically, write_new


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


def migrate(folder: Path, shards: Sequence[Shard]) -> None:
    """Bring a folder that `claim` holds to today's format.

    Each file is replaced whole by one with the same games, so a kill loses nothing. Other tools
    take the columns from the first file, which therefore goes last.
    """
    for shard in reversed(shards):
        if shard.version < FORMAT:
            rewrite(folder, shard, shard.settings)


def rewrite(folder: Path, shard: Shard, settings: dict[str, Any]) -> None:
    assert isinstance(shard.source, Path)
    with _explained(folder):
        write_atomically(shard.source, shard.rewritten(settings), through_links=False)


@contextlib.contextmanager
def claim(folder: Path, settings: dict[str, Any]) -> Iterator[list[Shard]]:
    """Hold a folder for the job with these settings, and give the shards it has already."""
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
        if shards:
            _require_same_job(folder, shards[0].settings, settings)
        for leftover in folder.glob(PARTIAL):
            leftover.unlink()
        yield shards


def _require_same_job(folder: Path, found: dict[str, Any], settings: dict[str, Any]) -> None:
    if is_collection(found):
        raise ValueError(
            f"{folder} holds games that were chosen and saved, so no job can add to it. "
            "Play into another folder, and join the two with Dataset.concat."
        )
    theirs, ours = found.get("player_versions", {}), settings.get("player_versions", {})
    changed = [kind for kind in {**theirs, **ours} if theirs.get(kind) != ours.get(kind)]
    if changed and found["players"] == settings["players"]:
        raise ValueError(
            f"{folder} holds games of a release in which {changed[0]} played differently (play "
            f"version {theirs.get(changed[0], 1)}, not {ours.get(changed[0], 1)}). They can be "
            "read as ever, but new games need another folder."
        )
    if found != settings:
        raise ValueError(
            f"{folder} holds games with other settings: there, {differences(found, settings)}. "
            "Use those, or another folder."
        )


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
