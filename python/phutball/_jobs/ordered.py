"""Running a job only until its games, taken in order of number, settle a question.

Games end in any order, but are judged and kept in order. So where the job stops depends on its
settings alone, and games that were played beyond that point are dropped.
"""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Iterator

import pyarrow as pa

from phutball._jobs import local
from phutball._jobs.job import Job
from phutball._jobs.runner import Keep, Runner, resumed
from phutball._native import Finished
from phutball.datasets import folder, shard
from phutball.datasets.dataset import Dataset, local_path
from phutball.datasets.scan import scan
from phutball.datasets.selection import Piece
from phutball.datasets.shard import Shard

Judge = Callable[[pa.Table], int | None]
"""Takes the next games. Once it has seen enough, it says how many games that took."""

_JUDGED = ["start", "actions", "winner"]


def run_until(
    job: Job,
    out: str | os.PathLike[str] | None,
    runner: Runner,
    judging: contextlib.AbstractContextManager[Judge],
) -> Dataset:
    """The job's first games, as many as the judge needs. Those that `out` holds are not played."""
    if out is None:
        job, kept = runner.examined(job), list[bytes]()
        with judging as judge:
            _Queue(job, [], lambda _, data: kept.append(data), judge).play(runner)
        return Dataset._of(list(map(Shard.open, kept)))
    path = local_path(out, "out").absolute()
    with folder.claim(path) as held:
        job = resumed(job, path, held, runner)
        migrate = functools.cache(lambda: folder.migrate(path, held, job.settings))

        def store(first: int, data: bytes) -> None:
            migrate()
            folder.store(path, first, data)

        with judging as judge:
            games = _Queue(job, held, store, judge).play(runner)
        data = Dataset._of(scan(path, reuse=True))
    data = data if len(data) == games and not data._is_unfinished else data[:games]
    return runner.accounted(data, path, sum(map(len, folder.missing(held, games, games))))


class _Enough(Exception):
    pass


class _Queue:
    def __init__(self, job: Job, held: list[Shard], keep: Keep, judge: Judge) -> None:
        self._job, self._held, self._keep, self._judge = job, held, keep, judge
        self._shard_size = job.shard_size(at_least=16)
        self._waiting: dict[int, Shard | pa.Table] = {stored.first: stored for stored in held}
        self._unstored: list[pa.Table] = []
        self._stored_to, self._stored_at = 0, time.perf_counter()
        self._next = 0
        """The first game that has not been judged."""
        self._end = job.games

    def play(self, runner: Runner) -> int:
        """Gives the number of games that the judge needed."""
        try:
            with contextlib.suppress(_Enough):
                self._advance()
                if runner.executor is None:
                    self._play_here(runner.threads)
                else:
                    self._play_away(runner)
        finally:
            self._store(self._whole_openings)
        return self._end

    def _play_here(self, threads: int) -> None:
        finished, is_ticking = Finished(), False

        def tick() -> None:
            nonlocal is_ticking
            is_ticking = True
            while played := finished.take_from(self._next):
                self._waiting[played.first] = self._job.table(played)
                self._advance()
            is_ticking = False

        gaps = folder.missing(self._held, self._job.games, self._job.games)
        try:
            self._job.play(((gap, finished) for gap in gaps), threads, tick)
        finally:
            if not is_ticking:  # Whatever else stopped the play, its finished games are good.
                with contextlib.suppress(_Enough):
                    tick()

    def _play_away(self, runner: Runner) -> None:
        with runner.arrivals(self._job, self._tasks(runner.threads)) as arrivals:
            for games, data in arrivals:
                self._waiting[games.start] = Piece.whole(Shard.open(data)).read(shard.SCHEMA.names)
                self._advance()

    def _tasks(self, threads: int) -> Iterator[range]:
        """They grow with the games played, so that a short test waits for few needless ones."""
        most = self._job.task_size(threads)
        least = most if self._job.is_batched else max(16, threads)  # A small task starves a batch.
        for gap in folder.missing(self._held, self._job.games, self._job.games):
            while gap:
                size = min(max(least, gap.start // 16), most)
                yield gap[:size]
                gap = gap[size:]

    def _advance(self) -> None:
        """Judge the games that are next in order, and store what is due."""
        while (games := self._waiting.pop(self._next, None)) is not None:
            if isinstance(games, Shard):
                self._store(self._next)
                self._stored_to = games.end
                games = Piece.whole(games).read(_JUDGED)
            else:
                self._unstored.append(games)
            judged = games[: self._end - self._next]
            self._next += len(judged)
            self._end = self._judge(judged) or self._end
            if self._next >= self._end:
                raise _Enough
        is_late = time.perf_counter() - self._stored_at > local.CHECKPOINT_SECONDS
        if is_late or self._next - self._stored_to >= self._shard_size:
            self._store(self._whole_openings)

    @property
    def _whole_openings(self) -> int:
        """How many of the games that were judged are worth keeping."""
        return min(self._end, self._next - self._next % self._job.games_per_opening)

    def _store(self, end: int) -> None:
        job = self._job
        while self._unstored and (count := min(end - self._stored_to, shard.MAX_GAMES)) > 0:
            # Taken out until they are kept, so that after a failure nothing more is stored.
            table, self._unstored = pa.concat_tables(self._unstored), []
            # No further game is planned, so the folder is never an unfinished one.
            planned = self._stored_to + count
            data = shard.encode(table[:count], job.settings, planned)
            self._keep(self._stored_to, data)
            self._stored_to, self._stored_at = planned, time.perf_counter()
            self._unstored = [table[count:]]
