"""Ratings from stored games, and their table."""

import collections
import dataclasses
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from phutball._data.arrow import lists_of
from phutball._data.dataset import Dataset
from phutball._data.shard import is_collection
from phutball._pickles import Versioned
from phutball._ratings import elo, tables


@dataclasses.dataclass(frozen=True)
class Standing(Versioned):
    """One player's rating with its 95% interval, `low` to `high`, and the games behind it.

    `distinct` counts its games that differ in opponent, colour, start or actions.
    """

    __module__ = "phutball"

    name: str
    elo: float
    low: float
    high: float
    wins: int
    losses: int
    truncated: int
    distinct: int


class Standings(Versioned, Sequence[Standing]):
    """A `Standing` for each player, best first. It prints as a table."""

    __module__ = "phutball"

    def __init__(self, rows: list[Standing], anchor: str | None) -> None:
        self._rows, self._anchor = rows, anchor

    @overload
    def __getitem__(self, index: int) -> Standing: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Standing]: ...
    def __getitem__(self, index: int | slice) -> Standing | Sequence[Standing]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._rows == list(other) if isinstance(other, Sequence) else NotImplemented

    def _cells(self) -> list[list[str]]:
        return [["player", "Elo", "95% interval", "wins", "losses", "truncated", "distinct"]] + [
            [
                row.name,
                str(round(row.elo)),
                "anchor" if row.name == self._anchor else f"{round(row.low)} to {round(row.high)}",
                *(f"{count:,}" for count in (row.wins, row.losses, row.truncated, row.distinct)),
            ]
            for row in self._rows
        ]

    def __repr__(self) -> str:
        return tables.as_text(self._cells())

    def _repr_html_(self) -> str:
        return tables.as_html(self._cells())


def ratings(*datasets: Dataset | str | os.PathLike[str]) -> Standings:
    """Elo ratings from the games of datasets or their folders. Players are matched by name.

    Plain Greedy, if it played, is the anchor at 0; otherwise the mean is 0. Truncated games are
    counted but not rated, and a game that was stored twice counts once.
    """
    opened = [data if isinstance(data, Dataset) else Dataset(data) for data in datasets]
    if len(boards := {str(data.rules) for data in opened}) > 1:
        raise ValueError(f"games under different rules cannot be rated together: {sorted(boards)}")
    results: collections.Counter[tuple[str, str, str | None]] = collections.Counter()
    distinct: collections.defaultdict[str, set[bytes]] = collections.defaultdict(set)
    imported: set[str] = set()
    for game, fingerprint in _games(opened):
        red, blue = game["red"], game["blue"]
        results[red, blue, game["winner"]] += 1
        distinct[red].add(fingerprint)
        distinct[blue].add(fingerprint)
        if game["source_job"] is None:
            imported.update((red, blue))
    if not results:
        raise ValueError("there is nothing to rate: no game is between two different players")

    names = sorted(distinct)
    index = {name: number for number, name in enumerate(names)}
    wins, truncated = np.zeros((len(names), len(names))), np.zeros(len(names), int)
    for (red, blue, winner), count in results.items():
        if winner is None:
            truncated[[index[red], index[blue]]] += count
        else:
            first, second = (red, blue) if winner == "red" else (blue, red)
            wins[index[first], index[second]] += count
    anchor = next((name for name in _names_of_greedy(opened, imported) if name in index), None)
    fitted = elo.fit(wins, None if anchor is None else index[anchor]).tolist()
    rows = [
        Standing(
            name,
            elo=fitted[i][0],
            low=fitted[i][1],
            high=fitted[i][2],
            wins=int(wins[i].sum()),
            losses=int(wins[:, i].sum()),
            truncated=int(truncated[i]),
            distinct=len(distinct[name]),
        )
        for name, i in index.items()
    ]
    return Standings(sorted(rows, key=lambda row: -row.elo), anchor)


def _names_of_greedy(datasets: list[Dataset], imported: set[str]) -> Iterator[str]:
    """Games from records or tables have no job to ask, so there its usual names stand for it."""
    for piece in (piece for data in datasets for piece in data._view.pieces):
        for job in piece.shard.jobs.values():
            entrants = zip(job["names"], job["players"], strict=True)
            yield from (name for name, text in entrants if text == "greedy")
    yield from (name for name in ("greedy", "level:10") if name in imported)


def _games(datasets: list[Dataset]) -> Iterator[tuple[dict[str, Any], bytes]]:
    """Each game between two different named players, once, with a fingerprint of its play."""
    seen: collections.defaultdict[str | None, set[tuple[int, bytes]]] = collections.defaultdict(set)
    for piece in (piece for data in datasets for piece in data._view.pieces):
        if not is_collection(settings := piece.shard.settings) and len(settings["names"]) == 1:
            continue
        table = piece.read(
            ["source_job", "source_game", "red", "blue", "start", "winner", "actions"]
        )
        offsets, actions = lists_of(table["actions"])
        for row, game in enumerate(table.drop_columns("actions").to_pylist()):
            if not game["red"] or not game["blue"] or game["red"] == game["blue"]:
                continue
            opening = json.dumps([game["red"], game["blue"], game["start"]]).encode()
            played = actions[offsets[row] : offsets[row + 1]].tobytes()
            fingerprint = hashlib.blake2b(opening + played, digest_size=12).digest()
            if (game["source_game"], fingerprint) not in (of_its_job := seen[game["source_job"]]):
                of_its_job.add((game["source_game"], fingerprint))
                yield game, fingerprint
