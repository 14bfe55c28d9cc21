"""How games are cut into shards, and into pools to shuffle. No game depends on it."""

import contextlib
import dataclasses
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any


@dataclasses.dataclass(frozen=True)
class Sharding:
    games: int = 10_000
    bytes: int = 64 << 20
    """Of decoded games that are saved, since a shard is read whole."""
    group_actions: int = 100_000
    """One game is read by decoding its row group. Smaller groups make a shard larger and slower."""
    pool_actions: int = 1 << 22
    """The most that are shuffled together."""
    checkpoint_seconds: float = 30
    """A shard that takes longer than this is stored in parts, as its games end."""
    part_seconds: float = 3
    """A part is worth a file once it stands for this much playing. Shorter ones wait to grow."""


SHARDING = ContextVar("sharding", default=Sharding())  # noqa: B039 (It is frozen.)


@contextlib.contextmanager
def sharded(**changes: Any) -> Iterator[None]:
    """Within this, the runner and `Dataset` cut games otherwise, so that tests need few."""
    token = SHARDING.set(dataclasses.replace(SHARDING.get(), **changes))
    try:
        yield
    finally:
        SHARDING.reset(token)
