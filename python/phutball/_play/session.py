"""A person's game against a player or another person, in a notebook or a terminal."""

import copy
import secrets
from typing import Self

from phutball import _native, players
from phutball._native import Move, Position, Rules, as_position, integer
from phutball.game import Game, require_not_resigned
from phutball.players import Player
from phutball.players.boards import require_board, rules_for
from phutball.players.kinds import traits
from phutball.players.text import is_model
from phutball.side import Side

_HINT_NODES = 200_000


class Session:
    """A game, the person's side, and the opponent, who is None if two people play."""

    def __init__(
        self, game: Game, opponent: Player | str | None, side: Side | str, seed: int | None
    ) -> None:
        self.game, self.side = game, Position(turn=side).turn
        self.opponent = None if opponent is None else players.parse(opponent)
        require_board(filter(None, [self.opponent]), game.position.rules)
        self._seed = secrets.randbits(32) if seed is None else integer(seed, "seed", 0, 2**63 - 1)
        self._furthest = Game(game.positions[0])
        """The game as it was before the undos that can be redone."""
        self._previous: tuple[Game, int] | None = None
        """The game before this one, and its seed."""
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
        if isinstance(opponent, str) and is_model(opponent):
            opponent = players.parse(opponent)
        if isinstance(opponent, Player):
            rules = rules_for([opponent], rules, start)
        first = as_position(start, rules)
        if handicap:
            first = _native.with_handicap(first, side, handicap)
        return cls(Game(first), opponent, side, seed)

    @property
    def opponent_tag(self) -> str:
        return "Blue" if self.side == "red" else "Red"

    @property
    def is_over(self) -> bool:
        return self.game.winner is not None

    @property
    def opponent_to_move(self) -> bool:
        is_theirs = self.opponent is not None and self.game.position.turn != self.side
        return is_theirs and not self.is_over

    @property
    def has_moved(self) -> bool:
        """Whether the game has a move of the person's."""
        earlier = self.game.positions[-3:-1]
        return any(self.opponent is None or position.turn == self.side for position in earlier)

    @property
    def can_undo(self) -> bool:
        return bool(self.game.resigned) or self.has_moved or self._previous is not None

    @property
    def can_redo(self) -> bool:
        is_short = len(self.game.moves) < len(self._furthest.moves)
        return is_short and self._is_on_the_way and not self.is_over

    @property
    def _is_on_the_way(self) -> bool:
        return self._furthest.moves[: len(self.game.moves)] == self.game.moves

    def reply(self) -> None:
        """Let the opponent move, if it is their turn."""
        if self.opponent is not None and self.opponent_to_move:
            seed = self._seed << 32 | len(self.game.moves)
            *earlier, position = self.game.positions
            self.game.play(traits(self.opponent).core().choose(position, seed, earlier))

    def undo(self) -> None:
        """Take back a resignation, or the person's last move and its reply, or a new game."""
        if self.game.resigned:
            self.game.undo()
        elif self.has_moved:
            if not self._is_on_the_way:
                self._furthest = copy.copy(self.game)
            self._furthest.comments |= self.game.comments
            self._previous = None  # One undo too many must not put this game out of reach.
            self.game.undo()
            if self.opponent is not None and self.game.position.turn != self.side:
                self.game.undo()
        elif self._previous is not None:
            (self.game, self._seed), self._previous = self._previous, None
        else:
            raise ValueError("you have no move to undo")

    def redo(self) -> None:
        """Play again what `undo` took back."""
        if not self.can_redo:
            raise ValueError("you have no move to redo")
        self._redo_one()
        if self.opponent_to_move and self.can_redo:
            self._redo_one()

    def _redo_one(self) -> None:
        turn = len(self.game.moves) + 1
        if turn in self._furthest.comments:
            self.game.comments[turn] = self._furthest.comments[turn]
        self.game.play(self._furthest.moves[turn - 1])

    def resign(self) -> None:
        """Give up. Of two people, the one to move does."""
        self.game.resign(None if self.opponent is None else self.side)

    def restart(self) -> None:
        """Begin a new `Game`, so that whoever holds the old one keeps it."""
        self._previous, old = (self.game, self._seed), self.game
        self.game, self._furthest = Game(old.positions[0]), Game(old.positions[0])
        self.game.tags, self._seed = dict(old.tags), (self._seed + 1) % 2**63

    def hint(self, position: Position) -> Move:
        """What the engine would play."""
        require_not_resigned(self.game)
        engine = traits(players.Engine(nodes=_HINT_NODES)).core()
        return engine.choose(position, 0, self.game.positions[:-1])
