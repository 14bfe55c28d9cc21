"""The notebook's boards. The page shows what it is sent and reports clicks; it knows no rule."""

import os
from pathlib import Path
from typing import Any

from phutball._drawing.boards import draw_game
from phutball._drawing.page import image
from phutball._drawing.svg import to_svg
from phutball._play.clicks import Clicks, View
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball._support.extras import needs
from phutball.display import _views
from phutball.display._kernel import Home
from phutball.game import Game, as_game
from phutball.players import Player
from phutball.reviews import Review

with needs("notebook"):
    import anywidget
    import traitlets

_HERE = Path(__file__).parent


class _Board(anywidget.AnyWidget):
    _esm = "".join((_HERE / name).read_text("utf-8") for name in ("connection.js", "widget.js"))
    _css = (_HERE / "widget.css").read_text(encoding="utf-8")
    view = traitlets.Dict().tag(sync=True)
    _sheet = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._listed: object = None
        home = Home()
        self.on_msg(lambda _widget, message, _buffers: home.run(lambda: self._hear(message)))

    def _hear(self, message: dict[str, Any]) -> None:
        self.send({"heard": True})  # The page warns of a kernel that does not answer.
        self._receive(message)

    def _receive(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def _shown_game(self) -> Game:
        raise NotImplementedError

    def _present(self, view: dict[str, Any], game: Game, report: Review | None) -> None:
        with self.hold_sync():
            if (listed := (game.moves, report)) != self._listed:
                self._sheet, self._listed = _views.sheet(game, report), listed
            self.view = view

    def __repr__(self) -> str:
        return f"<Board of {repr(self._shown_game())[1:]}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With a picture, for a viewer that has no widgets."""
        if (bundle := super()._repr_mimebundle_(**options)) is not None:
            svg = to_svg(draw_game(self._shown_game()))
            bundle[0].update({"image/svg+xml": svg, "text/html": image(svg)})
        return bundle


class ReplayWidget(_Board):
    """What `replay` returns. `game` is its game, and `turn` the number of moves shown."""

    turn = traitlets.Int(0).tag(sync=True)

    def __init__(self, game: Game | Review | str | os.PathLike[str]) -> None:
        self._replay = Replay(game if isinstance(game, Review) else as_game(game), self._show)
        self.game = self._replay.game
        super().__init__()
        self.observe(lambda change: self._replay.go(change["new"]), "turn")
        self._show()

    def _shown_game(self) -> Game:
        return self.game

    def _receive(self, message: dict[str, Any]) -> None:
        if "turn" in message:
            self._replay.go(message["turn"])
        elif "button" in message:
            self._replay.press(message["button"])

    def _show(self) -> None:
        if self.turn != self._replay.turn:
            self.turn = self._replay.turn  # That shows it.
        else:
            self._present(_views.of_replay(self._replay), self.game, self._replay.report)


class PlayWidget(_Board):
    """What `play` returns: a board to play on."""

    def __init__(self, opponent: Player | str | None, **options: Any) -> None:
        self._session = Session.new(opponent, **options)
        super().__init__()
        self._clicks = Clicks(self._session, self._show)

    @property
    def game(self) -> Game:
        """The game on the board. Playing or undoing a move on it changes the board too."""
        # An opponent who opens waits until the board is on the screen, or its game is asked for.
        self._clicks.begin(raises=True)
        return self._session.game

    def _shown_game(self) -> Game:
        return self._session.game

    def _receive(self, message: dict[str, Any]) -> None:
        if "point" in message:
            self._clicks.click(message["point"], message["seen"])
        elif "button" in message:
            self._clicks.press(message["button"], message["seen"])
        elif "turn" in message:
            self._clicks.go(message["turn"])
        else:
            self._clicks.begin()

    def _show(self, view: View) -> None:
        report = view.replay.report if view.replay else None
        self._present(_views.of_play(self._session, view), self._session.game, report)
