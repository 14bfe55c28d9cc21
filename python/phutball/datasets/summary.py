"""What the command line tells of a whole folder's games."""

from typing import Any

from phutball.datasets.dataset import Dataset
from phutball.datasets.shard import Tally, is_collection
from phutball.game import Game


def summary(data: Dataset) -> dict[str, Any]:
    shards = [piece.shard for piece in data._view.pieces]
    tally = sum((shard.tally for shard in shards), Tally())
    return {
        "games": tally.games,
        "planned": data._planned,
        "red_wins": tally.red_wins,
        "blue_wins": tally.blue_wins,
        "truncated": tally.games - tally.red_wins - tally.blue_wins,
        "resigned": tally.resigned,
        "turns": tally.turns,
        "actions": tally.actions,
        "shards": len(shards),
        "settings": shards[0].settings,
    }


def numbered_game(data: Dataset, number: int) -> Game:
    """The game with this number, which in an unfinished dataset is not its index."""
    for piece, indices in data._view.indexed_pieces():
        if piece.shard.first <= number < piece.shard.end:
            return data[int(indices[number - piece.shard.first])]
    planned = data._planned or 0
    if 0 <= number < planned:
        cure = (
            "" if is_collection(piece.shard.settings) else "; running the same job again plays it"
        )
        raise ValueError(f"game {number} is missing{cure}")
    raise ValueError(f"there is no game {number}: the games are 0 to {planned - 1}")
