"""Matches between two players."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np
import pyarrow as pa

from phutball._jobs.job import Job
from phutball._jobs.keepers import StoppingRule
from phutball._jobs.options import Options
from phutball._jobs.runner import run
from phutball._native import Rules
from phutball._ratings import notes
from phutball._ratings.cells import Cells
from phutball._ratings.elo import Fit
from phutball._ratings.games import Games, plays, read_as, scores
from phutball._ratings.meetings import Meetings
from phutball._ratings.sprt import Sprt
from phutball._support.docstrings import with_args
from phutball._support.progress import gauge
from phutball._support.warn import warn
from phutball.comparisons import LLR_BOUND, Match, Verdict
from phutball.datasets.dataset import Dataset, dataset_of
from phutball.players import Player
from phutball.players.participant import named
from phutball.tactics.puzzle import Starts

_GAMES = 200
_MOST_GAMES = 100_000


@with_args(Options.__doc__)
def match(
    new: Player | str,
    old: Player | str,
    *,
    games: int | None = None,
    sprt: tuple[float, float] | None = None,
    out: str | os.PathLike[str] | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int | tuple[int, int] | None = None,
    max_turns: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
    executor: Executor | None = None,
    in_flight: int | None = None,
) -> Match:
    """Play each opening with both colours, and measure how much better `new` is than `old`.

    A truncated game counts as half a point.

    >>> match("greedy", "level:9", sprt=(0, 30)).verdict
    'better'

    Args:
        new: A player, or its text.
        old: The one to compare it with.
        games: An even number, by default 200. With `sprt` it is a cap, by default 100,000.
        sprt: `(elo0, elo1)` stops as soon as the games tell a lead of `elo1`, which is "better",
            from one of `elo0`, which is "not better". Either is missed 5% of the time.
    """
    options = Options.among(locals())
    entrants, test = named([new, old]), None if sprt is None else Sprt(sprt)
    games = games if games is not None else _GAMES if test is None else _MOST_GAMES
    job = Job.paired(entrants, [(0, 1)], games, options)
    stored = run(job, options, until=None if test is None else _testing(test, options.progress))
    names = stored.settings["names"]  # A folder keeps the spellings that it has.
    played = read_as(names, stored)
    faults = list(notes.faults(Meetings.of(played), names))
    if job.players[0] == job.players[1]:
        faults.append("Both sides are the same player, so any difference is chance.")
    for fault in faults:
        warn(fault)
    return conclude(names, played, test, faults, dataset_of(stored))


@contextlib.contextmanager
def _testing(test: Sprt, progress: bool | None) -> Iterator[StoppingRule]:
    def rule(games: pa.Table) -> int | None:
        test.add(scores(games["winner"]), plays(games))
        show(
            0.5 + test.llr / (2 * LLR_BOUND),
            f"LLR {test.llr:+.2f} of {LLR_BOUND:.2f}, {test.games:,} games",
        )
        return test.games if test.is_over else None

    with gauge("not better", "better", progress) as show:
        yield rule


def conclude(
    names: list[str], games: Games, test: Sprt | None, faults: list[str], data: Dataset
) -> Match:
    """The result of games that are in order, with player 0 as Red in the first of each pair."""
    meeting = Meetings.of(games)
    elo, low, high = Fit(Cells.of(games, meeting), 2, {1: 0}).rating(0)
    points = games.points_of(0)
    verdict: Verdict | None = "better" if low > 0 else "not better" if high < 0 else None
    if test is not None:
        verdict = test.verdict if meeting.weights[0] else None
    halves = (2 * (points[::2] + points[1::2])).astype(np.int64)
    return Match(
        new=names[0],
        old=names[1],
        elo=elo,
        low=low,
        high=high,
        verdict=verdict,
        wins=int((points == 1).sum()),
        losses=int((points == 0).sum()),
        truncated=int((points == 0.5).sum()),
        pairs=tuple(np.bincount(halves, minlength=5).tolist()),
        sprt=None if test is None else (test.elo0, test.elo1),
        llr=None if test is None else test.llr,
        notes=(*faults, *notes.shut_out(meeting, names, 0)),
        data=data,
    )
