"""Ratings from stored games."""

import dataclasses
import itertools
import os
from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np

from phutball._ratings import notes
from phutball._ratings.cells import Cells
from phutball._ratings.elo import Fit
from phutball._ratings.entrants import Entrant, anchored, doubts, first_greedy, identify
from phutball._ratings.games import Games, Numbers, once, read
from phutball._ratings.meetings import Meetings
from phutball._support.warn import warn
from phutball.comparisons import Match, Rating, Standing, Standings, Tournament
from phutball.datasets.dataset import Dataset
from phutball.players import Player

_MAX_PLAYERS = 4096
"""The fit's memory grows with their square, and its time with their cube."""
_Table = TypeVar("_Table", Meetings, Cells)


def ratings(
    *datasets: Dataset | Match | Rating | Tournament | str | os.PathLike[str],
    anchors: Mapping[str, float] | Mapping[Player | str, float] | None = None,
) -> Standings:
    """Elo ratings from any games on one board, for up to 4,096 players.

    Players are matched by the names that you gave them, and otherwise by how they play. A truncated
    game counts as half a point, and a game that is in several sources counts once. Games that do
    not name two different players are passed over.

    Args:
        datasets: Datasets, their folders, and the results of `tournament`, `match` and `rate`.
        anchors: Ratings to fix, as in `{"level:8": -573}`. A key is a name, a player or any text of
            a player, which must have played. Without any, plain Greedy is at 0 under any name if it
            played, and otherwise the mean is.
    """
    if anchors is not None and not isinstance(anchors, Mapping):
        raise TypeError(
            f'anchors must be a dict such as {{"level:8": -573}}, not {type(anchors).__name__}'
        )
    opened = list(map(_opened, datasets))
    if len(boards := {str(data.rules) for data in opened}) > 1:
        raise ValueError(f"games under different rules cannot be rated together: {sorted(boards)}")
    seats, games, origins = read(opened)
    if not seats:
        raise ValueError("there is nothing to rate: no game is between two different players")
    entrants, entrant_of = identify(seats, games)
    if len(entrants) > _MAX_PLAYERS:
        raise ValueError(f"at most {_MAX_PLAYERS:,} players can be rated, not {len(entrants):,}")
    fixed = anchored(entrants, (anchors or {}).items(), opened[0].rules)
    standings = rank(entrants, once(games.renumbered(entrant_of), origins), fixed)
    for warning in itertools.chain(doubts(entrants), _warnings(standings)):
        warn(warning)
    return standings


def rank(entrants: list[Entrant], games: Games, anchors: dict[int, float]) -> Standings:
    """The standings of entrants who all played."""
    names, count = [entrant.name for entrant in entrants], len(entrants)
    meetings = Meetings.of(games)
    cells, rated = Cells.of(games, meetings), meetings.where(meetings.weights > 0)
    connected = _connected(rated, count)
    if not anchors:
        greedy = (first_greedy(entrants, members.tolist()) for members in connected)
        anchors = {number: 0.0 for number in greedy if number is not None}

    def totals(of_first: Numbers, of_second: Numbers) -> list[int]:
        both = np.bincount(meetings.both_ways[0], np.append(of_first, of_second), count)
        return list(map(int, both))

    wins, losses = totals(meetings.wins, meetings.losses), totals(meetings.losses, meetings.wins)
    truncated = totals(meetings.truncated, meetings.truncated)
    distinct = totals(meetings.distinct, meetings.distinct)

    groups = []
    for members in _groups(connected, anchors):
        place = {number: place for place, number in enumerate(members.tolist())}
        own, fixed = _among(rated, members), {place[i]: anchors[i] for i in anchors if i in place}
        fit = Fit(_among(cells, members), len(members), fixed)
        rows = [
            Standing(names[i], *fit.rating(at), wins[i], losses[i], truncated[i], distinct[i])
            for i, at in place.items()
        ]
        called, best = [row.name for row in rows], int(np.argmax([row.elo for row in rows]))
        lines = []
        if len(rows) == 2 and len(own.games) and len(fixed) < 2:
            elo, low, high = map(round, fit.difference(best, 1 - best))
            lines.append(
                f"{called[best]} leads {called[1 - best]} by {elo} Elo "
                f"(95% interval {low} to {high})."
            )
        lines += [notes.CONFOUNDED] * fit.is_confounded
        lines += notes.shut_out(own, called, best)
        lines += notes.faults(meetings.where(np.isin(meetings.first, members)), names)
        groups.append((sorted(rows, key=lambda row: (-round(row.elo, 3), row.name)), lines))
    return Standings(
        groups=groups, anchors=[names[i] for i in anchors], wins=_who_beat_whom(rated, names)
    )


def _opened(source: object) -> Dataset:
    if isinstance(data := getattr(source, "data", source), Dataset):
        return data
    if isinstance(source, str | os.PathLike):
        return Dataset(source)
    raise TypeError(
        "ratings takes datasets, their folders, and the results of tournament, match and rate, "
        f"each as an argument of its own; not {type(source).__name__}"
    )


def _connected(meetings: Meetings, count: int) -> list[Numbers]:
    """The sets of players that these meetings link."""
    sources, targets = meetings.both_ways
    parts, left = [], np.ones(count, bool)
    while left.any():
        parts.append(np.flatnonzero(notes.reached(int(left.argmax()), sources, targets, count)))
        left[parts[-1]] = False
    return parts


def _groups(connected: list[Numbers], anchors: dict[int, float]) -> list[Numbers]:
    """All that anchors connect, then the other parts by size, then all who have no rated game."""
    on_scale: list[Numbers] = []
    apart: list[Numbers] = []
    unrated: list[Numbers] = []
    for part in connected:
        has_anchor = not anchors.keys().isdisjoint(part.tolist())
        (on_scale if has_anchor else apart if len(part) > 1 else unrated).append(part)
    joined = [on_scale, *([part] for part in sorted(apart, key=len, reverse=True)), unrated]
    return [np.sort(np.concatenate(parts)) for parts in joined if parts]


def _among(table: _Table, members: Numbers) -> _Table:
    """The meetings or cells of a group, whose players are numbered by their places in it."""
    own = table.where(np.isin(table.first, members) & np.isin(table.second, members))
    first, second = np.searchsorted(members, [own.first, own.second])
    return dataclasses.replace(own, first=first, second=second)


def _who_beat_whom(rated: Meetings, names: list[str]) -> dict[tuple[str, str], int]:
    winners, losers = rated.both_ways.tolist()
    rows = zip(winners, losers, np.append(rated.wins, rated.losses).tolist(), strict=True)
    return {(names[winner], names[loser]): wins for winner, loser, wins in rows}


def _warnings(standings: Standings) -> Iterator[str]:
    if len(groups := standings.groups) > 1:
        members = (notes.listed([row.name for row in group]) for group in groups)
        yield (
            f"no finished game or anchor connects these {len(groups):,} groups of players, so "
            f"their ratings cannot be compared: {'; '.join(itertools.islice(members, 4))}"
            f"{'; and others' if len(groups) > 4 else ''}. Play games between the groups, or give "
            "each an anchor."
        )
