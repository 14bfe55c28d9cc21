"""Choosing among the games of a dataset."""

from collections.abc import Callable

import numpy as np

from phutball._native import Position
from phutball._play.replay import Replay
from phutball._support.text import shortened
from phutball.datasets.dataset import Dataset, games_of
from phutball.datasets.outcomes import Codes, Outcomes
from phutball.game import Game

RESULTS = {
    "won": "that it won",
    "lost": "that it lost",
    "red": "that Red won",
    "blue": "that Blue won",
    "truncated": "that nobody won",
}
"""Each way to narrow by result, and its words."""
PLAYERS_OWN = ("won", "lost")
_MOST_LISTED = 500


class Browser:
    """The games that fit a player and a result, and a `Replay` of one of them."""

    def __init__(
        self, data: Dataset, player: str | None, result: str | None, show: Callable[[], None]
    ) -> None:
        if not len(data):
            raise ValueError("there are no games to show")
        self._data, self._show = data, show
        self._codes: Codes = {}
        self._outcomes = Outcomes.of(games_of(data), self._codes)
        names, games = list(self._codes), np.bincount(self._outcomes.players.ravel())
        known = [name for n in np.argsort(-games, stable=True) if (name := names[n]) is not None]
        _check(player, result, known)
        self.players = known[:_MOST_LISTED] + [p for p in known[_MOST_LISTED:] if p == player]
        """Those that can be chosen, beginning with the ones that have most games."""
        self.narrow(player, result)

    @property
    def index(self) -> int | None:
        """That of the game on show in the dataset."""
        return int(self.fitting[self.place]) if len(self.fitting) else None

    @property
    def buttons(self) -> dict[str, bool]:
        return {"previous": self.place > 0, "next": self.place + 1 < len(self.fitting)}

    def narrow(self, player: str | None, result: str | None) -> None:
        """Go to the first game that fits. With no player, none has won or lost."""
        result = None if player is None and result in PLAYERS_OWN else result
        seats, winner = self._outcomes.players, self._outcomes.winner
        red, blue = np.ones(seats.shape, bool) if player is None else seats == self._codes[player]
        fits = red | blue
        if result in PLAYERS_OWN:
            as_red, as_blue = (0, 1) if result == "won" else (1, 0)
            fits = red & (winner == as_red) | blue & (winner == as_blue)
        elif result is not None:
            fits &= winner == ("red", "blue", "truncated").index(result)
        self.player, self.result, self.fitting = player, result, np.flatnonzero(fits)
        self.go(0)

    def press(self, button: str) -> None:
        self.go(self.place + (1 if button == "next" else -1))

    def go(self, place: int) -> None:
        """Open one of the games that fit at its end, which says most about it."""
        self.place = max(min(place, len(self.fitting) - 1), 0)
        index = self.index
        game = Game(Position(rules=self._data.rules)) if index is None else self._data[index]
        self.replay = Replay(game, self._show)
        self.replay.turn = len(game.moves)


def _check(player: str | None, result: str | None, known: list[str]) -> None:
    if player is not None and player not in known:
        some = ", ".join(repr(shortened(name, 60)) for name in known[:10])
        have = f"They have {some}{' and more' * (len(known) > 10)}" if known else "They name none"
        raise ValueError(f"the games have no player {shortened(player, 60)!r}. {have}.")
    if result not in (None, *RESULTS):
        raise ValueError(f"result must be one of {', '.join(map(repr, RESULTS))}, not {result!r}")
    if player is None and result in PLAYERS_OWN:
        raise ValueError(f"result={result!r} needs a player")
