"""Jobs that play each opening twice, with the colours exchanged."""

from phutball._jobs.job import MAX_GAMES, Job
from phutball._native import Rules, Setup, integer
from phutball.players import Player
from phutball.tactics import Starts

OPENING = 4
"""The men that are placed at random, unless a user gives starts. It also rated the ladder."""


def even(games: int, most: int) -> int:
    """A user's count of games."""
    if (games := integer(games, "games", 2, most)) % 2:
        raise ValueError(f"games must be even, to play each opening with both colours, not {games}")
    return games


def paired_job(
    entrants: dict[str, Player],
    meetings: list[tuple[int, int]],
    *,
    rules: Rules | str | None,
    start: Starts,
    opening: int | None,
    max_turns: int,
    games: int,
    seed: int,
    batch_size: int,
) -> Job:
    """`games` games for each meeting. In each pair of games, its first player is Red first."""
    usual = OPENING if start is None else 0
    setup = Setup(rules, start, usual if opening is None else opening, max_turns)
    return Job.checked(
        entrants,
        [pairing for a, b in meetings for pairing in ((a, b), (b, a))],
        setup,
        games_per_opening=2,
        seed=seed,
        games=even(games, MAX_GAMES // len(meetings)) * len(meetings),
        batch_size=batch_size,
        starts_in_turn=start is not None,
        former_opening=OPENING if opening is None else setup.opening,
    )
