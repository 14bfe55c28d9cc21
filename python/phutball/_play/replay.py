"""Stepping through a game, or through its review."""

import copy
from collections.abc import Callable

from phutball.game import Game, watch
from phutball.reviews import Commentary, Review, ReviewedTurn, reviewed


class Replay:
    """A place in a game. It calls `show` when either changes."""

    def __init__(self, source: Game | Review, show: Callable[[], None]) -> None:
        self.report = source if isinstance(source, Review) else None
        self.game = source if isinstance(source, Game) else copy.copy(Commentary(source).game)
        self.turn = _conclusion(self.report) if self.report else 0
        self.progress: int | None = None
        """While a review is being made, its percentage."""
        self._turns, self._show = len(self.game.moves), show
        watch(self.game, self._follow_game)

    @property
    def row(self) -> ReviewedTurn | None:
        """What the review says of the move that was just played."""
        return self.report[self.turn - 1] if self.report and self.turn else None

    @property
    def buttons(self) -> dict[str, bool]:
        """Whether each of its buttons can be pressed."""
        steps = {"earlier": self.turn > 0, "later": self.turn < self._turns}
        if self.report:
            return steps | {"blunder": bool(self.report.blunders)}
        return steps | {"review": self._turns > 0}

    def go(self, turn: int) -> None:
        self.turn = min(max(turn, 0), self._turns)
        self._show()

    def press(self, button: str) -> None:
        """After the last blunder, the next is the first."""
        if button in ("earlier", "later"):
            self.go(self.turn + (1 if button == "later" else -1))
        elif button == "blunder" and self.report and self.report.blunders:
            turns = [row.turn for row in self.report.blunders]
            self.go(next((turn for turn in turns if turn > self.turn), turns[0]))
        elif button == "review" and self.buttons.get(button):
            self._review()

    def _review(self) -> None:
        def tick(share: float) -> None:
            if (progress := int(20 * share) * 5) != self.progress:
                self.progress = progress
                self._show()

        try:
            tick(0)
            self.report = reviewed(self.game, None, None, tick)
            self.turn = _conclusion(self.report)
        except KeyboardInterrupt:
            pass  # The game stays, and so does the button.
        finally:
            self.progress = None
            self._show()

    def _follow_game(self) -> None:
        """Whoever was at the end stays at the end. A review is of the game as it was, and goes."""
        was_at_end, self._turns = self.turn == self._turns, len(self.game.moves)
        self.report = None
        self.go(self._turns if was_at_end else self.turn)


def _conclusion(report: Review) -> int:
    """The turn of the loser's worst blunder, or failing that of anyone's, or the last."""
    winner = Commentary(report).game.winner
    worst = max(report.blunders, key=lambda row: (row.side != winner, row.loss), default=report[-1])
    return worst.turn
