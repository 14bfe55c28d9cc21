"""What a click on the board, or on one of its buttons, means."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from phutball import _native
from phutball._native import Move, Position
from phutball._play import prompts
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball.game import watch
from phutball.reviews import Commentary, Review, reviewed


@dataclasses.dataclass(frozen=True)
class View:
    """What a board should show now."""

    number: int
    """A click must name the latest view, so that none acts on a board that was not seen."""
    jump: tuple[Position, ...]
    """The jump under way: the position before it, and after each hop. Empty if there is none."""
    rings: tuple[str, ...]
    """Where the ball can hop to."""
    offered: frozenset[str]
    """The points on which a click plays, or begins or ends a jump."""
    hint: Move | None
    message: str
    buttons: dict[str, bool]
    """Whether each button can be pressed."""
    is_busy: bool
    replay: Replay | None
    """The review, while that is shown in place of the game."""


class Clicks:
    """Turns clicks into the moves of a session, and calls `show` with each new view."""

    view: View

    def __init__(self, session: Session, show: Callable[[View], None]) -> None:
        self.session, self._display = session, show
        self._views, self._has_begun, self._is_acting = 0, False, False
        self._jump: list[Position] = []
        self._hint: Move | None = None
        self._replay: Replay | None = None
        self._report: Review | None = None
        watch(session.game, self._follow_game)
        self._follow_game()

    def begin(self, *, raises: bool = False) -> None:
        """Let the opponent open the game if the first move is theirs. Only the first call does."""
        had_begun, self._has_begun = self._has_begun, True
        if not had_begun and self.session.opponent_to_move:
            self._attempt(self._let_opponent_move, raises=raises)

    def click(self, point: str, seen: int) -> None:
        """Place a man, or begin, continue or end a jump. `seen` is the number of a view."""
        if not self._is_current(seen) or self._replay or self.session.is_over:
            return
        # A move made from Python may have left the opponent to reply.
        self._attempt(lambda: None if self.session.opponent_to_move else self._click(point))

    def press(self, button: str, seen: int) -> None:
        """Press one of the view's buttons. Stepping through a review is safe from any view."""
        if self._replay and button in self._replay.buttons:
            self._replay.press(button)
        elif self._is_current(seen) and self.view.buttons.get(button):
            actions: dict[str, Callable[[], None]] = {
                "stop": self._stop,
                "back": self._back,
                "undo": self._undo,
                "redo": self.session.redo,
                "hint": self._give_hint,
                "resign": self.session.resign,
                "new": self._restart,
                "go": self._let_opponent_move,
                "review": self._review,
                "return": self._follow_game,
            }
            self._attempt(actions[button])

    def go(self, turn: int) -> None:
        """Show a turn of the review."""
        if self._replay:
            self._replay.go(turn)

    def _is_current(self, seen: int) -> bool:
        return seen == self.view.number and not self.view.is_busy

    @property
    def _position(self) -> Position:
        """What the board shows, with the hops of a jump under way."""
        return self._jump[-1] if self._jump else self.session.game.position

    @property
    def _can_cancel(self) -> bool:
        """A game that began in mid-jump has no earlier state to go back to."""
        return len(self._jump) > self.session.game.position.is_jumping

    def _attempt(self, action: Callable[[], None], *, raises: bool = False) -> None:
        """Whatever happens, the last view says so and takes clicks."""
        self._has_begun = self._is_acting = True
        message = ""
        try:
            action()
            self._let_opponent_move()
        except KeyboardInterrupt:
            message = prompts.interruption(self.session)
            if raises:
                raise
        except (Exception, SystemExit) as error:
            if self.session.opponent_to_move:
                message = prompts.failure(error)
            elif isinstance(error, ValueError):
                message = prompts.refusal(error)
            if raises or not message:
                raise
        finally:
            self._is_acting = False
            self._show(message)

    def _follow_game(self) -> None:
        position = self.session.game.position
        is_open = not (self.session.is_over or self.session.opponent_to_move)
        self._jump = [position] if position.is_jumping and is_open else []
        self._hint = self._replay = None
        self._show()

    def _click(self, point: str) -> None:
        position = self._position
        landings = _native.landings(position)
        if point == position.ball and _native.may_stop(position):
            self._stop()
        elif point == position.ball and not position.is_jumping:
            if not landings:
                raise ValueError("the ball needs a man next to it, and a free point beyond")
            self._jump, self._hint = [] if self._jump else [position], None
        elif not self._jump:
            self.session.game.play(point)
        elif point in landings:
            self._hop(point, position.step(landings[point]))

    def _hop(self, point: str, after: Position) -> None:
        if not after.is_jumping:
            self.session.game.play("-".join([*self._path(), point]))
            return
        self._jump.append(after)
        rest = self._hint.points[1:] if self._hint else ()
        is_followed = rest[:1] == (point,)
        self._hint = Move("-".join(rest) if rest[1:] else "stop") if is_followed else None

    def _path(self) -> list[str]:
        return [position.ball for position in self._jump]

    def _stop(self) -> None:
        self.session.game.play("-".join(self._path()) if len(self._jump) > 1 else "stop")

    def _back(self) -> None:
        self._jump, self._hint = self._jump[:-1], None

    def _undo(self) -> None:
        if not self._can_cancel:
            self.session.undo()
        self._follow_game()

    def _restart(self) -> None:
        self.session.restart()
        watch(self.session.game, self._follow_game)
        self._follow_game()

    def _give_hint(self) -> None:
        self._let_opponent_move()
        if self.session.is_over:
            return
        self._show("Looking for a hint...", is_busy=True)
        position = self._position
        self._hint = self.session.hint(position)
        if not position.is_jumping:
            self._jump = [position] if self._hint.is_jump else []

    def _review(self) -> None:
        def tick(share: float) -> None:
            if (message := f"Reviewing... {share // 0.05 * 5:.0f}%") != self.view.message:
                self._show(message, is_busy=True)

        game = self.session.game
        if self._report is None or Commentary(self._report).game.text != game.text:
            tick(0)
            self._report = reviewed(game, None, None, tick)
        self._replay = Replay(self._report, self._show)
        self._replay.go(len(self._report))

    def _let_opponent_move(self) -> None:
        if self.session.opponent_to_move:
            self._show("Thinking...", is_busy=True)
            self.session.reply()

    def _show(self, message: str = "", *, is_busy: bool = False) -> None:
        if self._is_acting and not is_busy:
            return  # No step of an action is shown as though it waited for a click.
        self._views += 1
        self.view = View(
            number=self._views,
            jump=tuple(self._jump),
            rings=tuple(_native.landings(self._position) if self._jump else ()),
            offered=frozenset(() if is_busy else self._offered()),
            hint=self._hint,
            message=message or self._prompt(),
            buttons={name: is_on and not is_busy for name, is_on in self._buttons().items()},
            is_busy=is_busy,
            replay=self._replay,
        )
        self._display(self.view)

    def _offered(self) -> Iterator[str]:
        position = self._position
        if self.session.is_over or self.session.opponent_to_move:
            return
        if _native.may_stop(position) or (_native.landings(position) and not position.is_jumping):
            yield position.ball
        if self._jump:
            yield from _native.landings(position)
        else:
            targets = (
                _native.target(position, action)
                for action in np.flatnonzero(position.action_mask()).tolist()
            )
            yield from (target for target in targets if isinstance(target, str))

    def _buttons(self) -> dict[str, bool]:
        session = self.session
        if self._replay:
            return self._replay.buttons | {"return": True}
        return {
            "stop": bool(self._jump) and _native.may_stop(self._position),
            "back": len(self._jump) > 1,
            "undo": self._can_cancel or session.can_undo,
            "redo": session.can_redo and not self._can_cancel,
            "hint": not session.is_over,
            "go": session.opponent_to_move,
            "resign": not session.is_over,
            "new": session.is_over or session.has_moved,
            "review": session.is_over and bool(session.game.moves),
        }

    def _prompt(self) -> str:
        if self._hint:
            return prompts.hint(self._hint)
        return (
            prompts.in_jump(self._position) if self._jump else prompts.between_turns(self.session)
        )
