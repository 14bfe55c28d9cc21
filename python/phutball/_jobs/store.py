"""Where a job's shards go: into a folder that it has claimed, or into memory."""

from collections.abc import Iterator
from pathlib import Path

from phutball.datasets import folder
from phutball.datasets.scan import scan
from phutball.datasets.shard import Shard


class Store:
    def __init__(self, path: Path | None, held: list[Shard]) -> None:
        """`held` are the shards that it had when the job began."""
        self.path, self.held = path, held
        self._in_memory: list[Shard] = []

    def missing(self, games: int, size: int) -> Iterator[range]:
        """The games below `games` that it did not hold, cut at multiples of `size`."""
        first = 0
        for gap_end, resume in [*((shard.first, shard.end) for shard in self.held), (games, games)]:
            while first < min(gap_end, games):
                end = min(gap_end, games, (first // size + 1) * size)
                yield range(first, end)
                first = end
            first = resume

    def lacks(self, games: int) -> int:
        return sum(map(len, self.missing(games, games)))

    def add(self, first: int, data: bytes) -> None:
        if self.path is None:
            self._in_memory.append(Shard.open(data))
        else:
            folder.store(self.path, first, data)

    def shards(self) -> list[Shard]:
        """All that it has now."""
        if self.path is None:
            return sorted(self._in_memory, key=lambda shard: shard.first)
        return scan(self.path, reuse=True)
