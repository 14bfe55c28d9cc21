"""The notebook's boards. The page shows what it is sent and reports clicks; it knows no rule."""

import os
from pathlib import Path
from typing import Any

from phutball._drawing.boards import draw_game
from phutball._drawing.page import image
from phutball._drawing.svg import to_svg
from phutball._play.browser import PLAYERS_OWN, Browser
from phutball._play.clicks import Clicks, View
from phutball._play.exercises import Defence
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball._support.extras import needs
from phutball.comparisons import Match, Rating, Tournament
from phutball.datasets.dataset import Dataset
from phutball.display import _views
from phutball.display._kernel import Home
from phutball.game import Game, as_game, game_of
from phutball.reviews import Review
from phutball.tactics import Proof

with needs("notebook"):
    import anywidget
    import traitlets

_HERE = Path(__file__).parent
_SCRIPTS = ("connection.js", "elements.js", "shelf.js", "browser.js", "keyboard.js", "widget.js")


class _Board(anywidget.AnyWidget):
    _esm = "".join((_HERE / name).read_text("utf-8") for name in _SCRIPTS)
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
            if (listed := (game.positions[0], game.moves, report)) != self._listed:
                self._sheet, self._listed = _views.sheet(game, report), listed
            self.view = view

    def _present_play(self, clicks: Clicks, view: View, **buttons: bool) -> None:
        shown = _views.of_play(clicks.shelf, view)
        shown["buttons"] = view.buttons | buttons
        self._present(shown, clicks.session.game, view.replay.report if view.replay else None)

    def __repr__(self) -> str:
        return f"<Board of {repr(self._shown_game())[1:]}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With a picture, for a viewer that has no widgets."""
        if (bundle := super()._repr_mimebundle_(**options)) is not None:
            svg = to_svg(draw_game(self._shown_game()))
            bundle[0].update({"image/svg+xml": svg, "text/html": image(svg)})
        return bundle


def _forward(message: dict[str, Any], clicks: Clicks) -> None:
    if "point" in message:
        clicks.click(message["point"], message["seen"])
    elif "button" in message:
        clicks.press(message["button"], message["seen"])
    elif "turn" in message:
        clicks.go(message["turn"])
    elif "game" in message:
        clicks.choose(message["game"])
    elif "record" in message:
        clicks.resume(message["record"])
    else:
        clicks.begin()


class PlayWidget(_Board):
    """What `play` returns: a board to play on."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._clicks = Clicks(session, self._present_play)

    @property
    def game(self) -> Game:
        """The game on the board. Playing or undoing a move on it changes the board too."""
        # An opponent who opens waits until the board is on the screen, or its game is asked for.
        self._clicks.begin(raises=True)
        return self._shown_game()

    @property
    def games(self) -> list[Game]:
        """Every game that the board lists, oldest first, with any moves that can be redone."""
        return [entry.session.furthest for entry in self._clicks.shelf.entries]

    def _shown_game(self) -> Game:
        return self._clicks.session.game

    def _receive(self, message: dict[str, Any]) -> None:
        _forward(message, self._clicks)


class ReplayWidget(_Board):
    """What `replay` returns. `turn` is the number of moves shown, and can be set."""

    turn = traitlets.Int(0).tag(sync=True)

    def __init__(self, source: Game | Review) -> None:
        self._replay = Replay(source, self._show)
        self._open()

    def _open(self) -> None:
        super().__init__()
        self.turn = self._replay.turn
        self.observe(lambda change: self._replay.go(change["new"]), "turn")
        self._show()

    @property
    def game(self) -> Game:
        """The game on show."""
        return self._shown_game()

    def _shown_game(self) -> Game:
        return self._replay.game

    def _receive(self, message: dict[str, Any]) -> None:
        if "turn" in message:
            self._replay.go(message["turn"])
        elif "button" in message:
            self._replay.press(message["button"])

    def _view(self) -> dict[str, Any]:
        return _views.of_replay(self._replay)

    def _show(self) -> None:
        if self.turn != self._replay.turn:
            self.turn = self._replay.turn  # That shows it.
        else:
            self._present(self._view(), self._replay.game, self._replay.report)


class _BrowserWidget(ReplayWidget):
    def __init__(self, data: Dataset, player: str | None, result: str | None) -> None:
        self._browser = Browser(data, player, result, self._show)
        self._replay = self._browser.replay
        self._open()

    def _view(self) -> dict[str, Any]:
        return _views.of_browser(self._browser)

    def _receive(self, message: dict[str, Any]) -> None:
        browser = self._browser
        if (button := message.get("button", "")) in browser.buttons:
            browser.press(button)
        elif "place" in message:
            browser.go(message["place"] - 1)
        elif "player" in message:
            player = browser.players[int(message["player"])] if message["player"] else None
            browser.narrow(player, message["result"] or None)
        else:
            super()._receive(message)
            return
        self._replay = browser.replay
        self._show()


class _ProofWidget(ReplayWidget):
    """It shows the main line, or a board on which to leave it."""

    def __init__(self, proof: Proof) -> None:
        self._proof, self._is_defending = proof, False
        self._clicks: Clicks | None = None
        super().__init__(game_of(proof.position, proof.line))

    def _shown_game(self) -> Game:
        return (
            self._clicks.session.game if self._clicks and self._is_defending else self._replay.game
        )

    def _view(self) -> dict[str, Any]:
        self._is_defending = False
        return _views.of_proof(self._proof, self._replay)

    def _receive(self, message: dict[str, Any]) -> None:
        if message.get("button") == "line":
            self._show()
        elif self._clicks and self._is_defending:
            _forward(message, self._clicks)
        elif message.get("button") == "defend":
            self._is_defending, defence = True, Defence(self._proof, self._replay.turn)
            if self._clicks:
                self._clicks.add(defence)
            else:
                self._clicks = Clicks(defence, self._show_defence)
                self._clicks.begin()
        else:
            super()._receive(message)

    def _show_defence(self, clicks: Clicks, view: View) -> None:
        if self._is_defending:
            self._present_play(clicks, view, line=not view.is_busy)


def replay_of(source: Any, player: str | None, result: str | None) -> ReplayWidget:
    if isinstance(source, Match | Rating | Tournament):
        if player is None and result in PLAYERS_OWN and not isinstance(source, Tournament):
            player = source.new if isinstance(source, Match) else source.name
        source = source.data
    elif isinstance(source, list | tuple):
        source = Dataset.from_games(source)
    elif isinstance(source, str | os.PathLike) and os.path.isdir(os.path.expanduser(source)):  # noqa: PTH111, PTH112
        source = Dataset(source)
    if isinstance(source, Dataset):
        return _BrowserWidget(source, player, result)
    if player is not None or result is not None:
        raise TypeError("player and result choose among many games, and this is one")
    if isinstance(source, Proof):
        return _ProofWidget(source)
    return ReplayWidget(source if isinstance(source, Review) else as_game(source))
