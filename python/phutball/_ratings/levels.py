"""A player's place on the ladder."""

import dataclasses
import functools
import math
import operator
from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from phutball._jobs.job import MAX_GAMES, OPENING, Job, even
from phutball._jobs.options import Options
from phutball._jobs.runner import examined, run
from phutball._native import Position, Rules
from phutball._ratings import notes
from phutball._ratings.cells import Cells
from phutball._ratings.elo import Fit
from phutball._ratings.games import Games, read_as
from phutball._ratings.meetings import Meetings
from phutball._ratings.survey import Place, survey
from phutball._support.docstrings import with_args
from phutball._support.progress import bar
from phutball._support.warn import warn
from phutball.comparisons import Bound, Rating
from phutball.datasets.dataset import dataset_of
from phutball.datasets.selection import Selection
from phutball.players import Player, parse
from phutball.players.boards import rules_for
from phutball.players.kinds import traits
from phutball.players.ladder import Ladder
from phutball.players.participant import named
from phutball.players.text import settled

_MOST_GAMES = 400
_FIRST_ROUND = 8
_FIRST_LEVEL = 10
"""Greedy is in the middle, and costs nothing to play."""
_ENOUGH_GAMES = 64
_ENOUGH_LEVELS = 0.5
"""By default, play stops after so many games once the interval spans no more levels than this."""
_CLEAR_ELO = 50
"""It also stops once the interval is this far beyond an end of the ladder."""


@with_args(Options.__doc__)
def rate(
    player: Player | str,
    *,
    rules: Rules | str | None = None,
    games: int | None = None,
    max_turns: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
    executor: Executor | None = None,
    in_flight: int | None = None,
) -> Rating:
    """Play the rungs of the ladder that are nearest to a player, and find its level.

    A truncated game counts as half a point.

    >>> round(rate("greedy:noise=0.4").level)
    7

    Args:
        player: A player, or its text.
        games: An even number. By default, it plays until the level is known to within a quarter,
            and at most 400.
    """
    options = Options.among(locals())
    player = settled(player)
    options.rules = board = Position(rules=rules_for([parse(player)], rules)).rules
    options.opening = min(OPENING, board.rows * board.cols - 1)
    ladder = Ladder.on(board)
    rungs = [f"level:{level}" for level in range(1, ladder.top + 1)]
    names = [list(named([*rungs, player]))[-1], *rungs]  # So each rung's number is its level.
    most = _MOST_GAMES if games is None else even(games, MAX_GAMES)

    def job(own: Player | str, levels: list[int], games: int, seed: int) -> Job:
        entrants = {names[0]: parse(own), **{names[n]: parse(names[n]) for n in levels}}
        meetings = [(0, place + 1) for place in range(len(levels))]
        return Job.paired(entrants, meetings, games, dataclasses.replace(options, seed=seed))

    first = examined(job(player, [_FIRST_LEVEL], min(_FIRST_ROUND, most), seed), options)
    seeds = np.random.SeedSequence(operator.index(seed))
    rounds: list[Selection] = []

    def next_seed() -> int:
        return int(seeds.spawn(1)[0].generate_state(1)[0])

    with bar(most, 0, options.progress) as count:

        def play(levels: list[int], games: int) -> Games:
            own = job(player, levels, games, next_seed()).with_first_player_of(first)
            rounds.append(run(own, options, count=count))
            return read_as(names, Selection.concat(rounds))

        played = search(ladder, play, most, stop_early=games is None)

    meetings = Meetings.of(played)
    faults = list(notes.faults(meetings, names))
    for fault in faults:
        warn(fault)
    elo, low, high = estimate(ladder, played)
    is_decided = bool(meetings.weights.any())
    if not is_decided:
        low, high = ladder.elos[0], ladder.elos[-1]
    above, below = low > ladder.elos[-1], high < ladder.elos[0]
    bound: Bound = "above" if above else "below" if below else None
    place = Place(ladder.level(elo), ladder.level(low), ladder.level(high), bound)
    if is_decided and not ladder.is_published:
        turns = Selection.concat(rounds).tally.turns
        costs = [
            traits(parse(rung)).core().seconds_per_turn * turns / len(played) for rung in rungs
        ]

        def stand_in(level: int, opponent: int, games: int) -> Games:
            own = job(names[level], [opponent], games, next_seed())
            return read_as(names, run(own, options, count=lambda _: None))

        place = survey(played, place.level, costs, stand_in, functools.partial(estimate, ladder))
    is_scaled = ladder.is_published and is_decided
    points = played.points_of(0)
    return Rating(
        name=next(iter(named([player]))),
        level=place.level,
        level_low=place.low,
        level_high=place.high,
        bound=place.bound,
        elo=elo if is_scaled and not (above or below) else None,
        low=low if is_scaled and not below else None,
        high=high if is_scaled and not above else None,
        wins=int((points == 1).sum()),
        losses=int((points == 0).sum()),
        truncated=int((points == 0.5).sum()),
        notes=tuple(faults),
        data=dataset_of(Selection.concat(rounds)),
    )


def search(
    ladder: Ladder, play: Callable[[list[int], int], Games], most: int, *, stop_early: bool
) -> Games:
    """Play rounds of doubling length, each against the rungs on either side of the estimate.

    `play` has player 0 meet each of some levels in so many games, and gives all the games so far.
    """
    levels = [_FIRST_LEVEL]
    games = play(levels, min(_FIRST_ROUND, most))
    while len(games) < most:
        elo, low, high = estimate(ladder, games)
        level, pairs = ladder.level(elo), min(len(games), most - len(games)) // 2
        may_stop = stop_early and len(games) >= _ENOUGH_GAMES and round(level) in levels
        if may_stop and _is_settled(ladder, low, high):
            break
        levels = sorted({math.floor(level), math.ceil(level)}) if pairs > 1 else [round(level)]
        games = play(levels, 2 * (pairs // len(levels)))
    return games


def estimate(ladder: Ladder, games: Games) -> tuple[float, float, float]:
    """The player's rating and its interval, with each rung that it met as an anchor."""
    met = np.union1d(games.red, games.blue)
    anchors = {place: ladder.elos[level - 1] for place, level in enumerate(met.tolist()) if level}
    places = np.searchsorted(met, np.arange(ladder.top + 1))
    return Fit(Cells.of(games.renumbered(places)), len(met), anchors).rating(0)


def _is_settled(ladder: Ladder, low: float, high: float) -> bool:
    if low < ladder.elos[0] or high > ladder.elos[-1]:
        return low > ladder.elos[-1] + _CLEAR_ELO or high < ladder.elos[0] - _CLEAR_ELO
    return ladder.level(high) - ladder.level(low) <= _ENOUGH_LEVELS
