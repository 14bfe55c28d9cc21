"""The notebook's boards. The page shows what it is sent and reports clicks; it knows no rule."""

from pathlib import Path
from typing import Any

from phutball._extras import needs
from phutball._game import Game
from phutball._play.clicks import Clicks, View
from phutball._play.session import Session
from phutball.display._picture import caption, draw, of_game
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
        self._clicks = Clicks(Session.new(opponent, **options), self._show)
        super().__init__()
        self.on_msg(lambda _widget, message, _buffers: self._receive(message))
        self._clicks.begin()

    @property
    def game(self) -> Game:
        """The game on the board. Playing or undoing a move on it changes the board too."""
        return self._clicks.session.game

    def _receive(self, message: dict[str, str]) -> None:
        if "point" in message:
            self._clicks.click(message["point"])
        else:
            self._clicks.press(message["button"])

    def _show(self, view: View) -> None:
        if jump := view.jump:
            path = [position.ball for position in jump] if jump[1:] else []
            scene = draw(jump[0], jump[-1], path, caption(self.game))
        else:
            scene = of_game(self.game)._scene
        scene.marks(view.rings)
        scene.targets()
        self.view = {"svg": to_svg(scene), "message": view.message, "buttons": view.buttons}
