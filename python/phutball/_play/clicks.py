"""What a click on the board, or on one of its buttons, means."""

import dataclasses
from collections.abc import Callable

from phutball._native import Position
from phutball._play.session import Session
from phutball._text import printable


@dataclasses.dataclass(frozen=True)
class View:
    """What a board should show now."""

    jump: tuple[Position, ...]
    """The jump under way: the position before it, and after each hop. Empty if there is none."""
    rings: tuple[str, ...]
    """The points that the person is invited to click."""
    message: str
    buttons: dict[str, bool]
    """Whether each button can be pressed."""


class Clicks:
    """Turns clicks into the moves of a session, and calls `show` with each new view."""

    def __init__(self, session: Session, show: Callable[[View], None]) -> None:
        self.session, self._game, self._display = session, session.game, show
        self._jump: list[Position] = []
        self._game._on_change = self._follow_game

    def begin(self) -> None:
        """Show the game, and let the opponent open it if the first move is theirs."""
        self._follow_game()
        self._let_opponent_move()

    def click(self, point: str) -> None:
        """Place a man, or begin, continue or end a jump."""
        # A move made from Python may have left the opponent to reply.
        self._attempt(lambda: None if self.session.opponent_to_move else self._click(point))

    def press(self, button: str) -> None:
        """Press one of the view's buttons."""
        undo = self.session.undo
        actions = {"stop": self._stop, "back": self._back, "undo": undo, "hint": self._hint}
        self._attempt(actions[button])

    @property
    def _position(self) -> Position:
        """What the board shows, with the hops of a jump under way."""
        return self._jump[-1] if self._jump else self._game.position

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
            self._let_opponent_move()
        except ValueError as error:
            self._show(printable(str(error)).capitalize())

    def _follow_game(self) -> None:
        position = self._game.position
        self._jump = [position] if position.is_jumping else []
        self._show()

    def _click(self, point: str) -> None:
        position = self._position
        landings = position._landings()
        if point == position.ball and position.is_jumping:
            self._stop()
        elif point == position.ball and landings:
            self._jump = [] if self._jump else [position]
            self._show()
        elif point == position.ball and not position.winner:
            self._show("The ball cannot jump from here.")
        elif not self._jump:
            self._game.play(point)
        elif point not in landings:
            self._show("Click a ringed point, or the ball.")
        elif (after := position.step(landings[point])).is_jumping:
            self._jump.append(after)
            self._show()
        else:
            self._game.play("-".join([*self._path(), point]))

    def _path(self) -> list[str]:
        return [position.ball for position in self._jump]

    def _stop(self) -> None:
        self._game.play("-".join(self._path()) if len(self._jump) > 1 else "stop")

    def _back(self) -> None:
        del self._jump[max(len(self._jump) - 1, 1) :]
        self._show()

    def _hint(self) -> None:
        move = self.session.hint(self._position)
        self._show(f"Hint: {move}", rings=move.points)

    def _let_opponent_move(self) -> None:
        if self.session.opponent_to_move:
            self._show("Thinking...")
            self.session.reply()

    def _show(self, message: str = "", *, rings: tuple[str, ...] = ()) -> None:
        position = self._position
        rings = rings or tuple(position._landings() if self._jump else ())
        buttons = {
            "stop": position._may_stop,
            "back": len(self._jump) > 1,
            "undo": self.session.can_undo,
            "hint": not position.winner,
        }
        self._display(View(tuple(self._jump), rings, message or self._prompt(), buttons))

    def _prompt(self) -> str:
        if winner := self._position.winner:
            return f"{winner.title()} has won."
        if self._jump:
            return "Click a ringed point to hop."
        if self.session.opponent_to_move:
            return "Click the board to let your opponent move."
        return "Click a point to place a man, or the ball to jump."
