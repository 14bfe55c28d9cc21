"""Finding the shards of a folder, and checking that they make one dataset."""

import functools
import itertools
import os
from pathlib import Path
from typing import Any

from phutball._support.files import stamp
from phutball.datasets.shard import Shard

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "lost+found", "@eadir"}


def visible(folder: Path) -> list[str]:
    """What the folder holds, less what Parquet readers ignore and what systems drop there."""
    names = (name for name in os.listdir(folder) if not name.startswith((".", "_")))  # noqa: PTH208
    return sorted(name for name in names if name.lower() not in _SYSTEM_FILES)


def is_shard(name: str) -> bool:
    return name.lower().endswith(".parquet")


def scan(folder: Path, *, reuse: bool = False) -> list[Shard]:
    """The folder's shards in order of game, each checked, and all of one job.

    With `reuse`, files that this process has checked before and that have not changed are not read
    again, so that a loop which extends a dataset pays little for the games it has already.
    """
    checked = _checked_in(folder) if reuse else {}
    shards: list[Shard] = []
    jobs: list[dict[str, Any]] = []
    for name in filter(is_shard, visible(folder)):
        shard = checked.get(name)
        if shard is None or shard.stamp is None or shard.stamp != stamp(f"{folder}{os.sep}{name}"):
            shard = checked[name] = Shard.open(folder / name)
            if shard.settings in jobs:  # One copy of the settings serves all the shards.
                shard.settings = jobs[jobs.index(shard.settings)]
        if shard.settings not in jobs:
            jobs.append(shard.settings)
        shards.append(shard)
    fullest = max(jobs, key=lambda job: len(job.get("versions", ())), default={})
    if all(_is_vouched_for_in(job, fullest) for job in jobs):
        for shard in shards:
            shard.settings = fullest
    else:
        usual = max(jobs, key=lambda job: sum(shard.settings == job for shard in shards))
        native = next(shard for shard in shards if shard.settings == usual)
        stranger = next(shard for shard in shards if shard.settings != usual)
        raise ValueError(
            f"{stranger.name} belongs to another job than {native.name}: "
            f"{differences(stranger.settings, usual)}. Give each job a folder of its own."
        )
    shards.sort(key=lambda shard: shard.first)
    for earlier, later in itertools.pairwise(shards):
        if later.first < earlier.end:
            raise ValueError(
                f"{earlier.name} and {later.name} both hold game {later.first}. "
                "Move the duplicate out of the folder."
            )
    return shards


def _is_vouched_for_in(job: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether `other` at most adds players' versions, as a kill while they are noted leaves it."""
    versions = other.get("versions", {})
    has_no_others = job.get("versions", {}).items() <= versions.items()
    return has_no_others and job | {"versions": versions} == other | {"versions": versions}


def differences(found: dict[str, Any], expected: dict[str, Any]) -> str:
    """The settings that differ, in words."""
    return "; ".join(
        "a player's function answered differently"
        if name == "fingerprints"
        else f"{name} is {found.get(name)!r}, not {expected.get(name)!r}"
        for name in {**found, **expected}
        if found.get(name) != expected.get(name)
    )


@functools.lru_cache(maxsize=8)
def _checked_in(folder: Path) -> dict[str, Shard]:
    """The shards that were checked in one of the latest folders, by name. The caller adds them."""
    return {}
