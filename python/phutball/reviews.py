"""`review`, and the report that it gives."""

import copy
import dataclasses
import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

from phutball import _native, players
from phutball._drawing import report as drawing
from phutball._drawing.boards import names
from phutball._drawing.curve import Course
from phutball._native import Move, Position, is_own_goal
from phutball._support.pickles import Versioned
from phutball._support.tables import Cells
from phutball._support.text import counted, percent
from phutball.game import Game, as_game
from phutball.players.kinds import traits
from phutball.side import Side, other

if TYPE_CHECKING:
    import pyarrow as pa

ENGINE = "engine:nodes=60000"
_HEAD = ["turn", "side", "move", "best", "value", "loss", "Red's chances", "note"]
_MARK = "Review: "
_OWN_LINE = re.compile(
    _MARK + r"(\S+ would win at once|An own goal"
    r"|[\w ]+\. Better was \S+\. Red's chances go from \d+% to \d+%"
    r"|Red made [\d,]+ blunders? and Blue \d+(\. \w+ \w+( by an own goal)?, (though not behind"
    r"|having been behind (throughout|since turn \d+, \S+)))?)\."
)
"""The lines that a review adds to a game's comments, which the next review replaces."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReviewedTurn(Versioned):
    """One row of a `Review`.

    Attributes:
        turn: Counted from 1 over both sides.
        side: Who played it.
        move: What was played.
        best: The engine's choice. The printed table leaves it out where it was played.
        value: From -1 to 1. What the position before the move was worth to `side`.
        loss: From 0 to 2. How much of that the move gave away.
        red_chances: From 0 to 1, after the move. They are printed as 0% or 100% only if that is
            proved.
        blunder: Whether `loss` is 0.4 or more, which is 20 percentage points of the chances. Such a
            move is marked "??".
        proved_before: The side that is proved to win before the move, or None.
        proved_after: The same after the move.
        note: What went wrong, in words, if anything. What is not proved only "seems" so.
    """

    turn: int
    side: Side
    move: Move
    best: Move
    value: float
    loss: float
    red_chances: float
    blunder: bool
    proved_before: Side | None
    proved_after: Side | None
    note: str


class Review(Versioned, Sequence[ReviewedTurn]):
    """A `ReviewedTurn` for each turn of a game. It prints as a curve and a table."""

    _game: Game
    _rows: tuple[ReviewedTurn, ...]

    def __init__(self) -> None:
        raise TypeError("a Review is not made by hand; call phutball.review")

    @overload
    def __getitem__(self, index: int) -> ReviewedTurn: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[ReviewedTurn]: ...
    def __getitem__(self, index: int | slice) -> ReviewedTurn | Sequence[ReviewedTurn]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._state() == other._state() if isinstance(other, Review) else NotImplemented

    @property
    def blunders(self) -> tuple[ReviewedTurn, ...]:
        """The turns that lowered their side's chances by 20 percentage points or more."""
        return tuple(row for row in self._rows if row.blunder)

    def table(self) -> "pa.Table":
        """An Arrow table with the fields of `ReviewedTurn`, for pandas or polars."""
        import pyarrow as pa

        kinds: dict[Any, Any] = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
        fields = dataclasses.fields(ReviewedTurn)
        schema = pa.schema((field.name, kinds.get(field.type, pa.string())) for field in fields)
        return pa.Table.from_pylist(plain_rows(self), schema)

    def annotated(self) -> Game:
        """A copy of the game with the notes as comments. Yours stay, and an earlier review's go."""
        game, said = copy.copy(self._game), Commentary(self)
        notes = {0: said.summary} | {row.turn: said.advice(row.turn) for row in self if row.note}
        game.comments = own_comments(game)
        for turn, note in notes.items():
            game.comments[turn] = "\n".join(filter(None, [game.comments.get(turn), _MARK + note]))
        return game

    @property
    def svg(self) -> str:
        """The curve and a table of the blunders, as an SVG document."""
        said = Commentary(self)
        return drawing.to_svg(said.course, said.heading, said.remarks)

    def _repr_html_(self) -> str:
        said = Commentary(self)
        return drawing.to_html(said.course, said.heading, said.cells())

    def __repr__(self) -> str:
        return f"<Review of {counted(len(self), 'turn')}: {Commentary(self).summary}>"

    def __str__(self) -> str:
        said = Commentary(self)
        return drawing.to_text(said.course, said.heading, said.cells())


class Commentary:
    """A review in words and as a curve, with the game that it is of."""

    def __init__(self, report: Review) -> None:
        self.game, self._rows, self._blunders = report._game, report._rows, report.blunders
        chances = [_red_chances(report[0].value, report[0].side), *(r.red_chances for r in report)]
        self.course = Course(chances, {row.turn: row.side for row in self._blunders})
        self.comments = own_comments(self.game)

    @property
    def heading(self) -> list[str]:
        return [*filter(None, [", ".join(names(self.game))]), self.summary]

    def remarks(self, turn: int) -> list[str]:
        return [f"{self._rows[turn - 1].move}: {self.advice(turn)}", self._comment(turn)]

    def cells(self) -> Cells:
        def note(turn: int, own: str) -> str:
            return f"{own} {{{comment}}}".lstrip() if (comment := self._comment(turn)) else own

        return [_HEAD] + [
            [
                str(row.turn),
                row.side,
                f"{row.move}{' ??' * row.blunder}",
                str(row.best) * (row.best != row.move),
                f"{row.value:+.2f}",
                f"{row.loss:.2f}" * (row.loss >= 0.005),
                percent(row.red_chances, row.proved_after),
                note(row.turn, row.note),
            ]
            for row in self._rows
        ]

    def _comment(self, turn: int) -> str:
        return self.comments.get(turn, "").replace("\n", " ")

    def advice(self, turn: int) -> str:
        row = self._rows[turn - 1]
        return f"{row.note} Better was {row.best}. {self.swing(turn)}" if row.blunder else row.note

    def swing(self, turn: int) -> str:
        row = self._rows[turn - 1]
        before = percent(_red_chances(row.value, row.side), row.proved_before)
        after = percent(row.red_chances, row.proved_after)
        return f"Red's chances go from {before} to {after}."

    @property
    def summary(self) -> str:
        red, blue = ([row for row in self._blunders if row.side == side] for side in Side)
        counts = f"Red made {counted(len(red), 'blunder')} and Blue {len(blue)}."
        if self.game.winner is None:
            return counts
        loser = other(self.game.winner)
        ending = f"{loser.title()} {'resigned' if self.game.resigned else 'lost'}"
        ending += " by an own goal" * is_own_goal(self.game.position)
        return f"{counts} {ending}, {self._turning_point(loser)}."

    def _turning_point(self, loser: Side) -> str:
        leads = [
            (chances - 0.5) * (1 if loser == Side.RED else -1) for chances in self.course.chances
        ]
        last = max((turn for turn, lead in enumerate(leads) if lead >= 0), default=None)
        if last is None:
            return "having been behind throughout"
        if last == len(self._rows):
            return "though not behind"
        return f"having been behind since turn {last + 1}, {self._rows[last].move}"


def plain_rows(report: Review) -> list[dict[str, Any]]:
    """Moves and sides are text in these."""
    return [
        {name: str(x) if isinstance(x, Move | Side) else x for name, x in vars(row).items()}
        for row in report
    ]


def review(
    game: Game | str | os.PathLike[str],
    *,
    engine: players.Engine | str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Review:
    """What the engine makes of each turn of a game.

    >>> review("[Start h17]\\n h18 h16 h19", engine="engine:nodes=1000")[2].note
    'h17-h19 would win at once.'

    Args:
        game: A game, the text of its record, or the path of its file.
        engine: The `Engine` that judges each position. By default it has 60,000 nodes. More see
            deeper and prove more.
        threads: By default, one for each core. Their number changes no result, and each takes the
            memory of an analysis.
        progress: Whether to show a bar. By default it shows in a terminal or a notebook.
    """
    from phutball._support.progress import meter

    with meter("review", progress) as show:
        report = reviewed(as_game(game), engine, threads, lambda share: show(share, ""))
        show(1, "")
    return report


def reviewed(
    game: Game,
    engine: players.Engine | str | None,
    threads: int | None,
    tick: Callable[[float], object],
) -> Review:
    """`tick` is told now and then how much is done, from 0 to 1."""
    judge = players.parse(ENGINE if engine is None else engine)
    if not traits(judge).rank:
        raise TypeError(f"only the learned engine reviews, as in 'engine:seconds=1', not {judge}")
    if not game.moves:
        raise ValueError("the game has no move to review")
    report = Review.__new__(Review)
    report._game = game = copy.copy(game)
    found = _native.review_game(traits(judge).core(), game.positions[0], game.moves, threads, tick)
    report._rows = tuple(_row(game, turn, judged) for turn, judged in enumerate(found, 1))
    return report


def own_comments(game: Game) -> dict[int, str]:
    """A game's comments, without what any review added."""
    kept = {
        turn: "\n".join(line for line in words.split("\n") if not _OWN_LINE.fullmatch(line))
        for turn, words in game.comments.items()
    }
    return {turn: words for turn, words in kept.items() if words}


def _row(game: Game, turn: int, judged: dict[str, Any]) -> ReviewedTurn:
    (before, after), value = game.positions[turn - 1 : turn + 1], judged.pop("value_after")
    judged |= {"side": before.turn, "red_chances": _red_chances(value, before.turn)}
    row = ReviewedTurn(turn=turn, move=game.moves[turn - 1], note="", **judged)
    return dataclasses.replace(row, note=_note(row, value, before, after))


def _note(row: ReviewedTurn, value_after: float, before: Position, after: Position) -> str:
    """Whatever is not proved only "seems"."""
    if is_own_goal(after):
        return "An own goal in a won position." if row.proved_before == row.side else "An own goal."
    if not row.blunder:
        is_slow = not after.winner and before.play(row.best).winner == before.turn
        return f"{row.best} would win at once." if is_slow else ""
    had_win, loses = row.proved_before == before.turn, row.proved_after == after.turn
    if had_win:
        seeming = "a loss" if value_after < -0.5 else "an open game"
        state = "a proved loss" if row.proved_after else seeming
        return f"{'Turns' if loses else 'Seems to turn'} a proved win into {state}."
    if loses:
        return "Proved to lose."
    if value_after == -1:
        return "Seems to allow a forced loss."
    return "Seems to miss a win." if row.value == 1 else "A blunder."


def _red_chances(value: float, side: Side) -> float:
    return (1 + (value if side == Side.RED else -value)) / 2
