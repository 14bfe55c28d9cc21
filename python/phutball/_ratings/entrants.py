"""Who the names in stored games stand for."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from phutball import players
from phutball._data.dataset import Dataset
from phutball._ratings.elo import elo_argument
from phutball._ratings.games import Games, Numbers
from phutball.players import Player

_MAX_ANCHOR = 10_000


@dataclasses.dataclass
class Entrant:
    """One row of the standings."""

    names: list[str]
    """What its games call it. The first is shown."""
    identities: list[str]
    """The players stored under those names: one, unless names clash or its games have no job."""
    is_built_in: bool
    """Whether its names are its own texts, and so not names that a user gave."""
    arrival: int
    """Its place in the order in which the jobs list their players."""

    @property
    def name(self) -> str:
        return self.names[0]


def identify(
    datasets: Iterable[Dataset], names: list[str], games: Games
) -> tuple[list[Entrant], Numbers]:
    """The entrants, and for each name the number of its entrant."""
    stored: dict[str, list[str]] = {}
    for name, identity in _stored_players(datasets):
        if identity not in (known := stored.setdefault(name, [])):
            known.append(identity)
    arrivals = {name: place for place, name in enumerate(stored)}

    alone: list[Entrant] = []
    texts: collections.defaultdict[str, list[int]] = collections.defaultdict(list)
    for number, name in enumerate(names):
        own, identities = _identity(_built_in(name)), stored.get(name, [])
        if own and not identities:  # Games from records or tables have no job to ask.
            identities = [own]
        if is_built_in := identities == [own]:
            texts[identities[0]].append(number)
        alone.append(Entrant([name], identities, is_built_in, arrivals.get(name, len(arrivals))))

    leaders = np.arange(len(names))
    for same in (same for same in texts.values() if len(same) > 1):
        # Someone who set two texts of one player against each other wants to see both.
        if not (np.isin(games.red, same) & np.isin(games.blue, same)).any():
            same.sort(key=lambda number: len(names[number]))
            leaders[same] = same[0]
            alone[same[0]].names = [names[number] for number in same]
    kept, entrant_of = np.unique(leaders, return_inverse=True)
    return [alone[number] for number in kept], entrant_of


def first_greedy(entrants: list[Entrant], among: Iterable[int]) -> int | None:
    """Plain Greedy, under any name, if it is among these."""
    found = [number for number in among if "greedy" in entrants[number].identities]
    return min(found, key=lambda number: entrants[number].arrival, default=None)


def anchored(entrants: list[Entrant], anchors: Iterable[tuple[object, object]]) -> dict[int, float]:
    """The ratings that a user fixed, by entrant."""
    fixed: dict[int, float] = {}
    for key, rating in anchors:
        if not isinstance(key, Player | str):
            raise TypeError(f"an anchor must be a player or its name, not {type(key).__name__}")
        value = elo_argument(rating, f"the anchor {str(key)!r}", _MAX_ANCHOR)
        number = _find(entrants, key)
        if fixed.setdefault(number, value) != value:
            raise ValueError(f"the anchors give {entrants[number].name!r} two ratings")
    return fixed


def _find(entrants: list[Entrant], key: Player | str) -> int:
    identity = _identity(_built_in(key) if isinstance(key, str) else key)
    for matches in (
        lambda entrant: str(key) in entrant.names,
        lambda entrant: entrant.identities == [identity] and entrant.is_built_in,
        lambda entrant: entrant.identities == [identity],
    ):
        if found := [number for number, entrant in enumerate(entrants) if matches(entrant)]:
            return min(found, key=lambda number: entrants[number].arrival)
    names = ", ".join(repr(entrant.name) for entrant in entrants[:20])
    more = ", and others" if len(entrants) > 20 else ""
    raise ValueError(f"the anchor {str(key)!r} did not play. The players are {names}{more}.")


def _stored_players(datasets: Iterable[Dataset]) -> Iterator[tuple[str, str]]:
    """The name and identity of each player of each job that had more than one."""
    shards = (piece.shard for data in datasets for piece in data._view.pieces)
    for job in {key: job for shard in shards for key, job in shard.jobs.items()}.values():
        if len(job["names"]) > 1:
            for name, text in zip(job["names"], job["players"], strict=True):
                usual = _usual_text(player) if (player := _built_in(text)) else text
                yield name, _with_version(usual, job.get("player_versions", {}))


def _identity(player: Player | None) -> str | None:
    return None if player is None else _with_version(_usual_text(player), player._raised_version)


def _usual_text(player: Player) -> str:
    """The same for players that play alike."""
    if isinstance(player, players.AlphaBeta):
        unlimited = players.AlphaBeta(noise=player.noise)
        if player == dataclasses.replace(unlimited, nodes=players.kinds._LEVEL_17_NODES):
            return unlimited._identity
    return player._identity


def _with_version(text: str, versions: Mapping[str, int]) -> str:
    version = versions.get(text.partition(":")[0])
    return text if version is None else f"{text} (play version {version})"


def _built_in(text: str) -> Player | None:
    try:
        return players.parse(text)
    except ValueError:
        return None
