"""A person's game against a player or another person, in a notebook or a terminal."""

import secrets
from typing import Self

from phutball import players
from phutball._game import Game
from phutball._native import Move, Position, Rules, as_position, integer
from phutball._side import Side
from phutball.players import Player

_HINT_NODES = 200_000


class Session:
    """A game, the person's side, and the opponent, who is None if two people play."""

    def __init__(
        self, game: Game, opponent: Player | str | None, side: Side | str, seed: int | None
    ) -> None:
        self.game, self.side = game, Position(turn=side).turn
        self.opponent = None if opponent is None else players.parse(opponent)
        self._seed = secrets.randbits(32) if seed is None else integer(seed, "seed", 0, 2**63 - 1)
        if opponent is not None:
            game.tags[self.opponent_tag] = str(opponent)

    @classmethod
    def new(
        cls,
        opponent: Player | str | None,
        *,
        side: Side | str,
        rules: Rules | str | None,
        start: Position | str | None,
        handicap: int,
        seed: int | None,
    ) -> Self:
        """A new game, with the ball `handicap` rows nearer to where `side` scores."""
        first = as_position(start, rules)
        if handicap:
            first = first._with_handicap(side, handicap)
        return cls(Game(first), opponent, side, seed)

    @property
    def opponent_tag(self) -> str:
        return "Blue" if self.side == "red" else "Red"

    @property
    def opponent_to_move(self) -> bool:
        position = self.game.position
        return self.opponent is not None and not position.winner and position.turn != self.side

    @property
    def can_undo(self) -> bool:
        earlier = self.game._positions[-3:-1]
        return any(self.opponent is None or position.turn == self.side for position in earlier)

    def reply(self) -> None:
        """Let the opponent move, if it is their turn."""
        if self.opponent is not None and self.opponent_to_move:
            seed = self._seed << 32 | len(self.game._moves)
            *earlier, position = self.game._positions
            self.game.play(self.opponent._choose_after(earlier, position, seed))

    def undo(self) -> None:
        """Take back the person's last move, and the reply to it."""
        if not self.can_undo:
            raise ValueError("you have no move to undo")
        self.game.undo()
        if self.opponent_to_move:
            self.game.undo()

    def hint(self, position: Position) -> Move:
        """What the engine would play."""
        engine = players.Engine(nodes=_HINT_NODES)
        return engine._choose_after(self.game._positions[:-1], position, 0)
