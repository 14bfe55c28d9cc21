"""The notebook's boards. The page shows what it is sent and reports clicks; it knows no rule."""

from pathlib import Path
from typing import Any

from phutball._extras import needs
from phutball._game import Game
from phutball._native import Position
from phutball._play.session import Session
from phutball._text import printable
from phutball.display._picture import caption, draw, of_game
from phutball.display._scene import status
from phutball.display._svg import to_svg
from phutball.players import Player

with needs("notebook"):
    import anywidget
    import traitlets

_HERE = Path(__file__).parent


class _Board(anywidget.AnyWidget):
    _esm = (_HERE / "widget.js").read_text(encoding="utf-8")
    _css = (_HERE / "widget.css").read_text(encoding="utf-8")
    view = traitlets.Dict().tag(sync=True)


class ReplayWidget(_Board):
    """A game to step through. `turn` is the number of moves shown."""

    turn = traitlets.Int(0).tag(sync=True)

    def __init__(self, game: Game | str) -> None:
        if not isinstance(game, Game | str):
            raise TypeError(f"game must be a Game or its text, not {type(game).__name__}")
        self.game = Game.parse(game) if isinstance(game, str) else game
        super().__init__()
        self.observe(self._show, "turn")
        self._show()

    def _show(self, _change: object = None) -> None:
        moves = self.game._moves
        turn = min(max(self.turn, 0), len(moves))
        message = f"Turn {turn} of {len(moves)}: {moves[turn - 1]}" if turn else "The start"
        self.view = {"svg": of_game(self.game, turn).svg, "message": message, "turns": len(moves)}


class PlayWidget(_Board):
    """A board to play on."""

    def __init__(self, opponent: Player | str | None, **options: Any) -> None:
        self._session = Session.new(opponent, **options)
        # The jump under way: the position after each hop, and before the first. Empty if none is.
        self._hops: list[Position] = []
        super().__init__()
        self._session.game._on_change = self._changed
        self.on_msg(lambda _widget, message, _buffers: self._receive(message))
        self._changed()
        self._let_opponent_move()

    @property
    def game(self) -> Game:
        """The game on the board. Playing or undoing a move on it changes the board too."""
        return self._session.game

    @property
    def _position(self) -> Position:
        """What the board shows, with the hops of a jump under way."""
        return self._hops[-1] if self._hops else self.game.position

    def _changed(self) -> None:
        position = self.game.position
        self._hops = [position] if position.is_jumping else []
        self._show()

    def _receive(self, message: dict[str, str]) -> None:
        actions = {
            "stop": self._stop,
            "back": self._back,
            "undo": self._undo,
            "hint": self._suggest,
        }
        try:
            if "point" in message and self._session.opponent_to_move:
                pass  # A move made from Python has left the opponent to reply.
            elif "point" in message:
                self._click(message["point"])
            else:
                actions[message["button"]]()
            self._let_opponent_move()
        except ValueError as error:
            self._show(printable(str(error)).capitalize())

    def _click(self, point: str) -> None:
        position = self._position
        landings = position._landings()
        if point == position.ball and position.is_jumping:
            self._stop()
        elif point == position.ball and landings:
            self._hops = [] if self._hops else [position]
            self._show()
        elif point == position.ball and not position.winner:
            self._show("The ball cannot jump from here.")
        elif not self._hops:
            self.game.play(point)
        elif point not in landings:
            self._show("Click a ringed point, or the ball.")
        elif (after := position.step(landings[point])).is_jumping:
            self._hops.append(after)
            self._show()
        else:
            self.game.play("-".join([*self._path(), point]))

    def _path(self) -> list[str]:
        return [position.ball for position in self._hops]

    def _stop(self) -> None:
        self.game.play("-".join(self._path()) if len(self._hops) > 1 else "stop")

    def _back(self) -> None:
        del self._hops[max(len(self._hops) - 1, 1) :]
        self._show()

    def _undo(self) -> None:
        self._session.undo()

    def _suggest(self) -> None:
        move = self._session.hint(self._position)
        self._show(f"Hint: {move}", hint=move.points)

    def _let_opponent_move(self) -> None:
        if self._session.opponent_to_move:
            self._show("Thinking...")
            self._session.reply()

    def _show(self, message: str = "", *, hint: tuple[str, ...] = ()) -> None:
        game, hops, position = self.game, self._hops, self._position
        if hops:
            scene = draw(hops[0], position, self._path() if hops[1:] else (), caption=caption(game))
        else:
            scene = of_game(game)._scene
        scene.marks(hint or (position._landings() if hops else ()))
        scene.targets()
        if position.winner:
            usual = f"{status(position)}."
        elif hops:
            usual = "Click a ringed point to hop."
        elif self._session.opponent_to_move:
            usual = "Click the board to let your opponent move."
        else:
            usual = "Click a point to place a man, or the ball to jump."
        buttons = {
            "stop": position._may_stop,
            "back": len(hops) > 1,
            "undo": self._session.can_undo,
            "hint": not position.winner,
        }
        self.view = {"svg": to_svg(scene), "message": message or usual, "buttons": buttons}
