"""Ratings from stored games."""

import dataclasses
import itertools
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from phutball._data.dataset import Dataset
from phutball._ratings import notes
from phutball._ratings.elo import Fit
from phutball._ratings.entrants import Entrant, anchored, first_greedy, identify
from phutball._ratings.games import Games, Numbers, read
from phutball._ratings.meetings import Meetings
from phutball._ratings.standings import Standing, Standings
from phutball._text import printable
from phutball.players import Player

_MAX_PLAYERS = 4096
"""The fit's memory grows with their square, and its time with their cube."""


class Result(Protocol):
    """What `tournament`, `match` and `rate` return."""

    @property
    def data(self) -> Dataset: ...


def ratings(
    *datasets: Dataset | Result | str | os.PathLike[str],
    anchors: Mapping[str, float] | Mapping[Player | str, float] | None = None,
) -> Standings:
    """Elo ratings from the games of datasets, their folders, tournaments and matches.

    Players are matched by name, and a built-in one by any of its texts. Truncated games are counted
    but not rated, and a game that was stored twice counts once.

    Args:
        anchors: Players whose ratings are fixed, as in `{"level:8": -573}`. Without any, plain
            Greedy is at 0 if it played, and otherwise the mean is.
    """
    if anchors is not None and not isinstance(anchors, Mapping):
        raise TypeError(
            f'anchors must be a dict such as {{"level:8": -573}}, not {type(anchors).__name__}'
        )
    opened = list(map(_opened, datasets))
    if len(boards := {str(data.rules) for data in opened}) > 1:
        raise ValueError(f"games under different rules cannot be rated together: {sorted(boards)}")
    names, games = read(opened)
    if not names:
        raise ValueError("there is nothing to rate: no game is between two different players")
    if len(names) > _MAX_PLAYERS:
        raise ValueError(f"at most {_MAX_PLAYERS:,} players can be rated, not {len(names):,}")
    entrants, entrant_of = identify(opened, names, games)
    fixed = anchored(entrants, (anchors or {}).items())
    standings = rank(entrants, games.renumbered(entrant_of), fixed)
    for warning in _warnings(entrants, standings):
        warnings.warn(printable(warning), stacklevel=2)
    return standings


def rank(entrants: list[Entrant], games: Games, anchors: dict[int, float]) -> Standings:
    """The standings of entrants who all played."""
    names, count = [entrant.name for entrant in entrants], len(entrants)
    decided = games.where(games.score != 0.5)
    rated, played = Meetings.of(decided), Meetings.of(games)
    connected = _connected(rated, count)
    if not anchors:
        greedy = (first_greedy(entrants, members.tolist()) for members in connected)
        anchors = {number: 0.0 for number in greedy if number is not None}

    def totals(meetings: Meetings, of_first: Any, of_second: Any) -> list[int]:
        both = np.bincount(meetings.first, of_first, count)
        return [*map(int, both + np.bincount(meetings.second, of_second, count))]

    won, lost = rated.points, rated.games - rated.points
    wins, losses = totals(rated, won, lost), totals(rated, lost, won)
    truncated = totals(played, played.truncated, played.truncated)
    distinct = totals(played, played.distinct, played.distinct)

    groups = []
    for members in _groups(connected, anchors):
        place = {number: place for place, number in enumerate(members.tolist())}
        own = _among(rated, members)
        fit = Fit(own, len(members), {place[i]: anchors[i] for i in anchors if i in place})
        rows = [
            Standing(names[i], *fit.rating(at), wins[i], losses[i], truncated[i], distinct[i])
            for i, at in place.items()
        ]
        called, best = [row.name for row in rows], int(np.argmax([row.elo for row in rows]))
        lines = []
        if len(rows) == 2 and len(own.games) and not all(i in anchors for i in place):
            elo, low, high = map(round, fit.difference(best, 1 - best))
            lines.append(
                f"{called[best]} leads {called[1 - best]} by {elo} Elo "
                f"(95% interval {low} to {high})."
            )
        lines += notes.shut_out(own, called, best)
        lines += notes.faults(played.where(np.isin(played.first, members)), names)
        groups.append((sorted(rows, key=lambda row: -row.elo), lines))
    return Standings._of(groups, [names[i] for i in anchors], _who_beat_whom(rated, names))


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


def _among(meetings: Meetings, members: Numbers) -> Meetings:
    """The meetings of a group, whose players are numbered by their places in it."""
    own = meetings.where(np.isin(meetings.first, members))
    first, second = np.searchsorted(members, [own.first, own.second])
    return dataclasses.replace(own, first=first, second=second)


def _who_beat_whom(rated: Meetings, names: list[str]) -> dict[tuple[str, str], int]:
    wins = {}
    columns = rated.first, rated.second, rated.points.astype(int), rated.games.astype(int)
    for first, second, won, games in zip(*(column.tolist() for column in columns), strict=True):
        wins[names[first], names[second]], wins[names[second], names[first]] = won, games - won
    return wins


def _warnings(entrants: list[Entrant], standings: Standings) -> Iterator[str]:
    for entrant in entrants:
        if len(entrant.identities) > 1:
            yield (
                f"{len(entrant.identities)} different players are stored under the name "
                f"{entrant.name!r}, and are rated as one: {notes.listed(entrant.identities)}. "
                "Give each player a name of its own."
            )
    if len(groups := standings.groups) > 1:
        members = (notes.listed([row.name for row in group]) for group in groups)
        yield (
            f"no finished game or anchor connects these {len(groups):,} groups of players, so "
            f"their ratings cannot be compared: {'; '.join(itertools.islice(members, 4))}"
            f"{'; and others' if len(groups) > 4 else ''}. Play games between the groups, or give "
            "each an anchor."
        )
