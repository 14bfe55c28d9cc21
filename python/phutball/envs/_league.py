"""The opponents of an environment, which may change while it runs."""

import itertools
from collections.abc import Mapping, Sequence, Set
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from phutball import _native, players
from phutball.players import Player
from phutball.players.kinds import traits
from phutball.players.ladder import RUNGS

Opponents = Player | str | Sequence[Player | str]

_MAX_MEMBERS = 1024
_LADDER = [RUNGS[level] for level in range(1, 18)]
"""The levels that never change their play."""


class League(TypedDict):
    """It is a plain dict, because pickles hold it."""

    players: dict[int, Player]
    """Each under an id: those of the list, and any that a game under way was drawn against."""
    members: list[int]
    weights: ArrayLike | None
    is_ladder: bool
    reported: list[str]
    """The keys that `info` has gained: "opponent" from a list, and "level" from the ladder."""


def succeeding(earlier: League | None, opponent: Opponents, weights: ArrayLike | None) -> League:
    """The league of `opponent`. A player of the earlier one keeps its id, and so its one call."""
    if isinstance(opponent, Mapping | Set):
        raise TypeError(f"opponents must be given as a list, not a {type(opponent).__name__}")
    is_list = isinstance(opponent, Sequence) and not isinstance(opponent, str)
    listed = opponent if isinstance(opponent, Sequence) and is_list else [opponent]
    if is_ladder := any(isinstance(one, str) and one.strip().lower() == "ladder" for one in listed):
        if is_list or weights is not None:
            raise ValueError(
                "the ladder chooses its opponents, so it takes no weights and cannot be in a list"
            )
        listed = _LADDER
    if not 1 <= len(listed) <= _MAX_MEMBERS:
        raise ValueError(f"a list of opponents needs 1 to {_MAX_MEMBERS}, not {len(listed)}")
    known = dict(earlier["players"]) if earlier else {}
    unused = (number for number in itertools.count() if number not in known)
    members = []
    for index, entry in enumerate(listed):
        try:
            player = players.parse(entry)  # type: ignore[arg-type]
        except (TypeError, ValueError) as error:
            raise type(error)(f"opponent {index}: {error}") if is_list else error from None
        same = (number for number, other in known.items() if other == player)
        members.append(next(itertools.chain(same, unused)))
        known[members[-1]] = player
    keys = ["opponent"] * is_list + ["level"] * is_ladder + (earlier["reported"] if earlier else [])
    return League(
        players=known,
        members=members,
        weights=weights,
        is_ladder=is_ladder,
        reported=sorted({*keys}),
    )


def installed(league: League, envs: _native.Envs) -> League:
    """Give `envs` the league, and return it without the players that are no longer needed."""
    cores = {number: traits(player).core() for number, player in league["players"].items()}
    members, weights = league["members"], league["weights"]
    needed = envs.set_league(cores, members, weights, league["is_ladder"], league["reported"])
    return {
        **league,
        "players": {number: league["players"][number] for number in needed},
        "weights": None if weights is None else np.asarray(weights).tolist(),
    }
