"""A game's tags and comments, as the JSON that a collection stores."""

import json
import numbers
from typing import Any

import pyarrow as pa

from phutball.game import Game


def of_game(row: int, game: Game) -> dict[str, str | None]:
    if not all(isinstance(text, str) for tag in game.tags.items() for text in tag):
        raise TypeError(f"row {row}: the names and values of tags must be strings")
    pairs = game.comments.items()
    if not all(isinstance(turn, numbers.Integral) and isinstance(x, str) for turn, x in pairs):
        raise TypeError(f"row {row}: comments must map turns to strings")
    comments = {int(turn): text for turn, text in pairs}
    return {"tags": json.dumps(game.tags), "comments": json.dumps(comments) if comments else None}


def checked(columns: dict[str, pa.Array], first: int) -> dict[str, pa.Array]:
    """The columns `red`, `blue`, `tags` and `comments`, with the names the same in the tags.

    A name in its own column wins, since that is where a user of a table would change it.
    """
    if all(columns[name].null_count == len(columns[name]) for name in ("tags", "comments")):
        return columns
    rows = pa.table(columns).to_pylist()
    for number, row in enumerate(rows, first):
        if not all(map(str.isdecimal, _decoded(row, "comments", number))):
            raise ValueError(f"row {number}: the keys of comments must be turns")
        if row["tags"] is not None:
            tags = _decoded(row, "tags", number)
            spelled = {name.lower(): name for name in tags}
            for side in ("red", "blue"):
                if row[side] is None:
                    row[side] = tags.get(spelled.get(side, side))
                else:
                    tags[spelled.get(side, side.title())] = row[side]
            row["tags"] = json.dumps(tags)
    return {name: pa.array([row[name] for row in rows], pa.string()) for name in columns}


def _decoded(row: dict[str, Any], column: str, number: int) -> dict[str, str]:
    try:
        found = json.loads("{}" if row[column] is None else row[column])
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict) or not all(isinstance(x, str) for x in found.values()):
        raise ValueError(f"row {number}: {column} must be a JSON object of strings")
    return found
