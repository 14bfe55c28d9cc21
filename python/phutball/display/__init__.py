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
    from collections.abc import Sequence
    from os import PathLike
    from types import EllipsisType

    from phutball._native import Position, Rules
    from phutball.comparisons import Match, Rating, Tournament
    from phutball.datasets.dataset import Dataset
    from phutball.display.widgets import PlayWidget, ReplayWidget
    from phutball.game import Game
    from phutball.players import Player
    from phutball.reviews import Review
    from phutball.side import Side
    from phutball.tactics import Proof, Puzzle

    _Record = Game | str | PathLike[str]
    _Games = Dataset | Match | Tournament | Rating | Sequence[Game]
    _Task = Position | Puzzle | Sequence[Puzzle] | Proof


def play(
    game: "_Record | _Task | Player | EllipsisType | None" = ...,
    *,
    opponent: "Player | str | EllipsisType | None" = ...,
    side: "Side | str | None" = None,
    rules: "Rules | str | None" = None,
    start: "Position | str | None" = None,
    handicap: int = 0,
    seed: int | None = None,
) -> "PlayWidget":
    """A board to play on. Its `.game` is the live `Game`.

    Args:
        game: A `Game`, the text of its record or its file, from a copy of which play goes on. Or a
            `Position` to start from, a `Puzzle` or a list of them to solve, or a `Proof` to defend
            against. For a new game, leave it out, or give the opponent here.
        opponent: Any player, or None for two people. By default it is "level:10" in a new game, the
            engine in a puzzle, and in a saved game the built-in player that it names, if any.
        side: Your side. By default it is Red in a new game. In a saved one it is the side that no
            program had, or else the side to move.
        rules: Those of a new game. By default those of `start`, or 19x15.
        start: Its first position. By default, the empty board.
        handicap: How many rows nearer to your goal the ball starts; negative favours the opponent.
        seed: Makes the opponent's play repeatable.
    """
    from phutball._play.setting import session_for
    from phutball.display.widgets import PlayWidget

    setting = {"rules": rules, "start": start, "handicap": handicap}
    return PlayWidget(session_for(game, opponent, side, seed, **setting))


def replay(
    game: "_Record | Review | _Games | Proof",
    *,
    player: "Player | str | None" = None,
    result: str | None = None,
) -> "ReplayWidget":
    """A board that steps through a game, and can review it. Its `.game` is the game on show.

    Args:
        game: A `Game`, which is followed if it goes on, or the text of its record or its file. A
            `Review` opens on the worst blunder. A `Dataset` or its folder, a `Match`, a
            `Tournament`, a `Rating` or a list gives games to browse. A `Proof` gives its main
            line, from which you can try any defence.
        player: Browse only the games of this player, or of the one with this name.
        result: Browse only the games that the player "won" or "lost", those that "red" or "blue"
            won, or the "truncated". For the first two, a match's player is by default its `new`
            one, and a rating's the one who was rated.
    """
    from phutball.display.widgets import replay_of

    return replay_of(game, None if player is None else str(player), result)
