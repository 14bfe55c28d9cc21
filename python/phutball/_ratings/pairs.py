"""Jobs that play each opening twice, with the colours exchanged."""

from phutball._data.job import MAX_GAMES, Job
from phutball._native import Setup, integer
from phutball.players import Player


def even(games: int, most: int) -> int:
    """A user's count of games."""
    if (games := integer(games, "games", 2, most)) % 2:
        raise ValueError(f"games must be even, to play each opening with both colours, not {games}")
    return games


def paired_job(
    entrants: dict[str, Player],
    meetings: list[tuple[int, int]],
    setup: Setup,
    *,
    games: int,
    seed: int,
    batch_size: int,
) -> Job:
    """`games` games for each meeting. In each pair of games, its first player is Red first."""
    return Job.checked(
        entrants,
        [pairing for a, b in meetings for pairing in ((a, b), (b, a))],
        setup,
        games_per_opening=2,
        seed=seed,
        games=even(games, MAX_GAMES // len(meetings)) * len(meetings),
        batch_size=batch_size,
    )
