"""A job's life: claim a folder, resume, play what is missing, keep it, and give back the games."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from phutball._jobs import remote, sameness
from phutball._jobs.job import Job
from phutball._jobs.keepers import AsTheyEnd, Count, Enough, InOrder, StoppingRule
from phutball._jobs.options import Options
from phutball._jobs.store import Store
from phutball._support import progress
from phutball.datasets import folder
from phutball.datasets.selection import Selection
from phutball.datasets.sharding import SHARDING


def run(
    job: Job,
    options: Options,
    *,
    until: contextlib.AbstractContextManager[StoppingRule] | None = None,
    count: Count | None = None,
    whole: bool = False,
) -> Selection:
    """The job's games, of which only those that `options.out` lacks are played.

    Args:
        until: Gives a rule that may need only the first of them.
        count: Takes the place of a progress bar.
        whole: Whether to give any games that the folder holds beyond the job's too.
    """
    path = None if options.out is None else folder.local_path(options.out, "out").absolute()
    with contextlib.ExitStack() as stack:
        store = Store(path, stack.enter_context(folder.claim(path)) if path else [])
        job = _resumed(job, store, options)
        shared = job, store, SHARDING.get(), options.threads
        if until is None:
            bar = progress.bar(job.games, job.games - store.lacks(job.games), options.progress)
            keeper: AsTheyEnd | InOrder = AsTheyEnd(*shared, count or stack.enter_context(bar))
        else:
            keeper = InOrder(*shared, stack.enter_context(until))
        if path and (keeper.wants_games or len({shard.layout for shard in store.held}) > 1):
            folder.migrate(path, store.held, job.settings)
        if keeper.wants_games:
            with contextlib.closing(keeper), contextlib.suppress(Enough):
                _play(job, keeper, options)
        games = Selection.whole(store.shards())
    if not whole and (len(games) != keeper.end or games.is_unfinished):
        games = games.select(range(keeper.end))
    if path:
        games.warn_if_unfinished(path)
        games.played = store.lacks(keeper.end)
        if games.played < len(games):
            progress.remark(f"{path}: {games.origin[0]}", options.progress)
    return games


def examined(job: Job, options: Options) -> Job:
    """The job with the fingerprints of its users' functions."""
    if job.is_examined or not any(participant.needs_proof for participant in job.participants):
        return job
    if options.executor is None or isinstance(options.executor, ThreadPoolExecutor):
        return sameness.examined(job, None)
    # A worker goes first, since a pool may fork only now, and not every library survives that.
    return sameness.examined(job, remote.fingerprints(options.executor, job))


def _resumed(job: Job, store: Store, options: Options) -> Job:
    """The job as it goes on from the shards that are there, if they are its own."""
    if not (store.path and store.held):
        return examined(job, options)
    job = examined(sameness.recognised(job, store.path, store.held[0].settings), options)
    job = sameness.verified(job, store.path, store.held)
    if job.settings != store.held[0].settings:  # A version is given for the first time, and binds.
        folder.migrate(store.path, store.held, job.settings)
        store.held = store.shards()
    return job


def _play(job: Job, keeper: AsTheyEnd | InOrder, options: Options) -> None:
    if options.executor is None:
        may_stop_early = isinstance(keeper, InOrder)
        job.play(keeper.shards(), options.threads, keeper.tick, may_stop_early=may_stop_early)
        return
    arrivals = remote.played(
        options.executor, job, keeper.tasks, keeper.pack, options.threads, options.in_flight
    )
    with contextlib.closing(arrivals):
        for games, packed in arrivals:
            keeper.receive(games, packed)
