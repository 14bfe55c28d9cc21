"""What a click on the board, or on one of its buttons, means."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from phutball import _native
from phutball._native import Move, Position
from phutball._play import prompts, saved
from phutball._play.exercises import Attempt
from phutball._play.jump import Ending, hops
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball._play.shelf import Shelf
from phutball.game import Game, watch


@dataclasses.dataclass(frozen=True)
class View:
    """What a board should show now."""

    number: int
    """A click must name the latest view, so that none acts on a board that was not seen."""
    jump: tuple[Position, ...]
    """The jump under way: the position before it, and after each hop. Empty if there is none."""
    rings: dict[str, Ending | None]
    """Where a click would make the ball hop to."""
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
    """Turns clicks into moves, and calls `show` with itself and each new view."""

    view: View

    def __init__(self, session: Session, show: Callable[["Clicks", View], None]) -> None:
        self.shelf, self._display = Shelf(session), show
        self._views, self._has_begun, self._is_acting = 0, False, False
        self._jump: list[Position] = []
        self._hint: Move | None = None
        self._replay: Replay | None = None
        self._reviews: dict[str, Replay] = {}
        self._follow_game()

    @property
    def session(self) -> Session:
        return self.shelf.session

    def begin(self, *, raises: bool = False) -> None:
        """Let the opponent open the game if the first move is theirs. Only the first call does."""
        had_begun, self._has_begun = self._has_begun, True
        if not had_begun and self.session.reply_is_due:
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
                "undo": lambda: self._turn_to(self._undo),
                "redo": lambda: self._turn_to(self.shelf.redo),
                "hint": self._give_hint,
                "answer": self._give_answer,
                "resign": self.session.resign,
                "red": lambda: self.session.game.resign("red"),
                "blue": lambda: self.session.game.resign("blue"),
                "new": lambda: self._turn_to(self.shelf.restart),
                "skip": lambda: self._turn_to(self.shelf.restart),
                "go": self._let_opponent_move,
                "review": self._review,
                "return": self._follow_game,
            }
            self._attempt(actions[button])

    def go(self, turn: int) -> None:
        """Show a turn of the review."""
        if self._replay:
            self._replay.go(turn)

    def choose(self, index: int) -> None:
        """Put one of the shelf's games on the board."""
        self._attempt(lambda: self._turn_to(lambda: self.shelf.choose(index)))

    def add(self, session: Session) -> None:
        self._attempt(lambda: self._turn_to(lambda: self.shelf.add(session)))

    def resume(self, record: str) -> None:
        """Go on with a game from another board, against this one's opponent if it was that."""

        def add() -> None:
            game, session = Game.parse(record), self.shelf.entries[0].session
            theirs = {game.tags.get("Red"), game.tags.get("Blue")}
            is_same = session.opponent is not None and str(session.opponent) in theirs
            opponent = session.opponent if is_same else saved.built_in_opponent(game)
            self.shelf.add(saved.resumed(game, opponent, None, None))

        self._attempt(lambda: self._turn_to(add))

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

    @property
    def _hinted_hop(self) -> str | None:
        return self._hint.points[1] if self._hint and self._hint.points[1:] else None

    @property
    def _ball_stops(self) -> bool:
        """Not under a hint to hop on, since its path begins at the ball."""
        return _native.may_stop(self._position) and not self._hinted_hop

    def _attempt(self, action: Callable[[], None], *, raises: bool = False) -> None:
        """Whatever happens, the last view says so and takes clicks."""
        self._has_begun = self._is_acting = True
        message = ""
        try:
            action()
            if self.session.reply_is_due:
                self._let_opponent_move()
        except KeyboardInterrupt:
            message = prompts.interruption(self.session)
            if raises:
                raise
        except (Exception, SystemExit) as error:
            if self.view.message == prompts.THINKING and self.session.opponent_to_move:
                message = prompts.failure(error)
            elif isinstance(error, ValueError):
                message = prompts.refusal(error)
            if raises or not message:
                raise
        finally:
            self._is_acting = False
            self._show(message)

    def _turn_to(self, change: Callable[[], None]) -> None:
        """Do what may put another game on the board."""
        change()
        self._follow_game()

    def _follow_game(self) -> None:
        watch(self.session.game, self._follow_game)
        position = self.session.game.position
        is_open = not (self.session.is_over or self.session.opponent_to_move)
        self._jump = [position] if position.is_jumping and is_open else []
        self._hint = self._replay = None
        self._show()

    def _click(self, point: str) -> None:
        position = self._position
        landings = _native.landings(position)
        if point == position.ball and self._ball_stops:
            self._stop()
        elif point == position.ball and not position.is_jumping:
            if not landings:
                raise ValueError("the ball needs a man next to it, and a free point beyond")
            self._hint = self._hint if self._hinted_hop and not self._jump else None
            self._jump = [] if self._jump else [position]
        elif point in self._rings():
            self._jump = self._jump or [position]
            self._hop(point, position.step(landings[point]))
        elif not self._jump:
            self.session.game.play(point)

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
            self.shelf.undo()

    def _give_hint(self) -> None:
        self._let_opponent_move()
        if not self.session.is_over:
            self._show("Looking for a hint...", is_busy=True)
            self._hint = self.session.hint(self._position)

    def _give_answer(self) -> None:
        """It is drawn on the puzzle's own position, and Redo brings back what was tried."""
        session = self.session
        assert isinstance(session, Attempt)
        while session.can_undo:
            session.undo()
        self._follow_game()
        self._hint, _ = _native.resolve(self._position, session.puzzle.solutions[0])

    def _review(self) -> None:
        key = self.shelf.current.key
        if (made := self._reviews.get(key)) and made.report:  # It drops that if the game changes.
            self._replay = Replay(made.report, self._show_review)
        else:
            self._replay = self._reviews[key] = Replay(self.session.game, self._show_review)
            self._replay.press("review")

    def _show_review(self) -> None:
        if self._replay:
            self._show(is_busy=self._replay.progress is not None)

    def _let_opponent_move(self) -> None:
        if self.session.opponent_to_move:
            self._show(prompts.THINKING, is_busy=True)
            self.session.reply()

    def _show(self, message: str = "", *, is_busy: bool = False) -> None:
        if self._is_acting and not is_busy:
            return  # No step of an action is shown as though it waited for a click.
        self._views += 1
        rings = self._rings()
        self.view = View(
            number=self._views,
            jump=tuple(self._jump),
            rings=rings,
            offered=frozenset(() if is_busy else self._offered(rings)),
            hint=self._hint,
            message=message or self._prompt(rings),
            buttons={name: is_on and not is_busy for name, is_on in self._buttons().items()},
            is_busy=is_busy,
            replay=self._replay,
        )
        self._display(self, self.view)

    def _rings(self) -> dict[str, Ending | None]:
        """A hint's first hop needs no click on the ball."""
        found = hops(self._position).items()
        return {point: end for point, end in found if self._jump or point == self._hinted_hop}

    def _offered(self, rings: Iterable[str]) -> Iterator[str]:
        position = self._position
        if self.session.is_over or self.session.opponent_to_move:
            return
        if self._ball_stops or (_native.landings(position) and not position.is_jumping):
            yield position.ball
        yield from rings
        if not self._jump:
            targets = (
                _native.target(position, action)
                for action in np.flatnonzero(position.action_mask()).tolist()
            )
            yield from (target for target in targets if isinstance(target, str))

    def _buttons(self) -> dict[str, bool]:
        if self._replay:
            return self._replay.buttons | {"return": True}
        return {
            "stop": bool(self._jump) and _native.may_stop(self._position),
            "back": len(self._jump) > 1,
            "undo": self._can_cancel or self.shelf.can_undo,
            "redo": self.shelf.can_redo and not self._can_cancel,
            **self.session.buttons,
        }

    def _prompt(self, rings: dict[str, Ending | None]) -> str:
        if self._hint:
            return prompts.hint(self.session, self._hint, rings)
        if self._jump:
            return prompts.in_jump(self._position)
        return prompts.between_turns(self.session)
