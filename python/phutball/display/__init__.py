"""Pictures of the board, and boards to click on in a notebook.

>>> from phutball import display
>>> display.board("ball k6 men j7 h8 g10", move="k6-g9-g11").svg[:4]
'<svg'

`play` and `replay` need the `notebook` extra.
"""

import typing as _typing

from phutball.display._analysis import analysis
from phutball.display.picture import Picture, board

__all__ = ["Picture", "analysis", "board", "play", "replay"]

if _typing.TYPE_CHECKING:
    from os import PathLike

    from phutball._native import Position, Rules
    from phutball.display.widgets import PlayWidget, ReplayWidget
    from phutball.game import Game
    from phutball.players import Player
    from phutball.reviews import Review
    from phutball.side import Side


def play(
    opponent: "Player | str | None" = "level:10",
    *,
    side: "Side | str" = "red",
    rules: "Rules | str | None" = None,
    start: "Position | str | None" = None,
    handicap: int = 0,
    seed: int | None = None,
) -> "PlayWidget":
    """A board to play on. Its `.game` is the live `Game`.

    Args:
        opponent: Any player, or None for two people.
        side: Your side.
        rules: By default those of `start`, or 19x15.
        start: The first position. By default, the empty board.
        handicap: How many rows nearer to your goal the ball starts; negative favours the opponent.
        seed: Makes the opponent's play repeatable.
    """
    from phutball.display.widgets import PlayWidget

    return PlayWidget(opponent, side=side, rules=rules, start=start, handicap=handicap, seed=seed)


def replay(game: "Game | Review | str | PathLike[str]") -> "ReplayWidget":
    """Step through a game, which may also be the text or the path of a record, or a review.

    A game that goes on is followed. A review adds its curve, its notes and the better moves.
    """
    from phutball.display.widgets import ReplayWidget

    return ReplayWidget(game)
