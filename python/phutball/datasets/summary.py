"""What the command line tells of a whole folder's games."""

from typing import Any

from phutball.datasets.dataset import Dataset, games_of
from phutball.datasets.shard import is_collection
from phutball.game import Game


def summary(data: Dataset) -> dict[str, Any]:
    games = games_of(data)
    tally = games.tally
    return {
        "games": tally.games,
        "planned": games.planned,
        "red_wins": tally.red_wins,
        "blue_wins": tally.blue_wins,
        "truncated": tally.games - tally.red_wins - tally.blue_wins,
        "resigned": tally.resigned,
        "turns": tally.turns,
        "actions": tally.actions,
        "shards": len(games.pieces),
        "settings": games.settings,
    }


def numbered_game(data: Dataset, number: int) -> Game:
    """The game with this number, which in an unfinished dataset is not its index."""
    games = games_of(data)
    for piece, indices in games.indexed_pieces():
        if piece.shard.first <= number < piece.shard.end:
            return data[int(indices[number - piece.shard.first])]
    planned = games.planned or 0
    if 0 <= number < planned:
        cure = "" if is_collection(games.settings) else "; running the same job again plays it"
        raise ValueError(f"game {number} is missing{cure}")
    raise ValueError(f"there is no game {number}: the games are 0 to {planned - 1}")
