"""What a reader must know before trusting ratings."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.games import Numbers
from phutball._ratings.meetings import Meetings

_UNFINISHED = "Every game of {} was truncated, which tells nothing. Raise max_turns."
_REPEATED = (
    "The games of {} repeat one game with each colour, so they count once. Raise opening, or give "
    "more starts."
)
_REPETITIVE = (
    "Half or more of the games of {} are repeats, which add no certainty. Raise opening, or give "
    "more starts."
)
_MIRRORED = "Both games of every pair of {} were the same, so these may be one player."
CONFOUNDED = (
    "These games cannot tell strength from the first move, so the intervals allow for both. Let "
    "the players exchange colours, as in a match."
)


def listed(names: Sequence[str]) -> str:
    """Names in a sentence, the first few of many."""
    shown = [*names[:3], f"{len(names) - 3:,} others"] if len(names) > 4 else [*names]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def reached(start: int, sources: Numbers, targets: Numbers, count: int) -> NDArray[np.bool_]:
    """The players that can be reached from one, by steps from a source to its target."""
    found = np.zeros(count, bool)
    found[start] = True
    while len(new := targets[found[sources] & ~found[targets]]):
        found[new] = True
    return found


def faults(meetings: Meetings, names: Sequence[str]) -> Iterator[str]:
    """What is wrong with how the games were set up."""
    unfinished = meetings.truncated == meetings.games
    repeated = meetings.repeats_a_pair & ~unfinished
    repetitive = (2 * meetings.distinct <= meetings.games) & ~repeated & ~unfinished
    mirrored = meetings.is_mirrored & (meetings.distinct >= 10) & ~unfinished
    for chosen, note in (
        (unfinished, _UNFINISHED),
        (repeated, _REPEATED),
        (repetitive, _REPETITIVE),
        (mirrored, _MIRRORED),
    ):
        if chosen.any():
            pairs = zip(meetings.first[chosen], meetings.second[chosen], strict=True)
            yield note.format(listed([f"{names[a]} against {names[b]}" for a, b in pairs]))


def shut_out(meetings: Meetings, names: Sequence[str], member: int) -> Iterator[str]:
    """Says so if the players that games connect to `member` have a part that won all its games."""
    meetings = meetings.where(meetings.weights > 0)
    sides = meetings.both_ways
    scored = np.concatenate([meetings.losses < meetings.games, meetings.wins < meetings.games])
    scorer, other = sides[:, scored]
    everyone = reached(member, sides[0], sides[1], len(names))
    for top in (
        reached(member, other, scorer, len(names)),
        everyone & ~reached(member, scorer, other, len(names)),
    ):
        if top.any() and (rest := everyone & ~top).any():
            winners, losers = (listed([*itertools.compress(names, part)]) for part in (top, rest))
            yield f"{winners} lost no game to {losers}, so that gap has only a lower bound."
            return
