"""A person's game against a player or another person, in a notebook or a terminal."""

import copy
import secrets
from collections.abc import Callable
from typing import Self

from phutball import _native, players
from phutball._native import Move, Position, Rules, as_position, integer
from phutball.game import Game, game_of, require_not_resigned, watch
from phutball.players import Player
from phutball.players.boards import require_board, rules_for
from phutball.players.kinds import traits
from phutball.players.text import is_model
from phutball.side import Side

_HINT_NODES = 200_000


class Session:
    """A game, the person's side, and the opponent, who is None if two people play."""

    noun = "Game"
    on_branch: Callable[["Session"], None] | None = None
    """It is given the moves that were taken back, when another is played in their place."""

    def __init__(
        self, game: Game, opponent: Player | str | None, side: Side | str, seed: int | None
    ) -> None:
        self.side = Position(turn=side).turn
        self.opponent = None if opponent is None else players.parse(opponent)
        require_board(filter(None, [self.opponent]), game.position.rules)
        self._seed = secrets.randbits(32) if seed is None else integer(seed, "seed", 0, 2**63 - 1)
        if opponent is not None:
            game.tags[self.opponent_tag] = str(opponent)
        self._begin(game)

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

    def _begin(self, game: Game) -> None:
        self.game, self._comments = game, dict(game.comments)
        self._line = game.moves
        """The moves of the game, and then those that can be redone."""
        watch(game, self._follow_game)

    def _follow_game(self) -> None:
        moves = self.game.moves
        if moves == self._line[: len(moves)]:
            return
        if moves[:-1] != self._line and self.on_branch:
            self.on_branch(self.with_game(self.furthest))
        self._line, self._comments = moves, dict(self.game.comments)

    def with_game(self, game: Game) -> Self:
        """The same players at another game."""
        other = copy.copy(self)
        other._begin(game)
        return other

    def successor(self) -> Self:
        """A new game from the same start."""
        other = self.with_game(self._game_of(()))
        other._seed = (self._seed + 1) % 2**63
        return other

    def _game_of(self, moves: tuple[Move, ...]) -> Game:
        """With the start and the tags of this one."""
        game = game_of(self.game.positions[0], moves)
        game.tags = dict(self.game.tags)
        return game

    @property
    def furthest(self) -> Game:
        """The game with all that can be redone."""
        if self.game.moves == self._line:
            return self.game
        game = self._game_of(self._line)
        game.comments = dict(self._comments)
        return game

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
    def reply_is_due(self) -> bool:
        """Whether the opponent should move without being asked to."""
        return self.opponent_to_move

    @property
    def has_moved(self) -> bool:
        """Whether the game has a move of the person's."""
        earlier = self.game.positions[-3:-1]
        return any(self.opponent is None or position.turn == self.side for position in earlier)

    @property
    def can_undo(self) -> bool:
        return bool(self.game.resigned) or self.has_moved

    @property
    def can_redo(self) -> bool:
        return len(self.game.moves) < len(self._line) and not self.is_over

    @property
    def is_worth_keeping(self) -> bool:
        """Whether it has more than an opening move of the opponent's."""
        opens = self.opponent is not None and self.game.positions[0].turn != self.side
        return len(self._line) > opens

    @property
    def buttons(self) -> dict[str, bool]:
        """Those that only this kind of session has, and whether each can be pressed."""
        is_on = not self.is_over
        sided = {"red": is_on, "blue": is_on}
        return {
            "hint": is_on,
            **({"go": self.opponent_to_move, "resign": is_on} if self.opponent else sided),
            "new": self.is_over or self.has_moved,
            "review": self.is_over and bool(self.game.moves),
        }

    def reply(self) -> None:
        """Let the opponent move, if it is their turn."""
        if self.opponent is not None and self.opponent_to_move:
            seed = self._seed << 32 | len(self.game.moves)
            *earlier, position = self.game.positions
            self.game.play(traits(self.opponent).core().choose(position, seed, earlier))

    def undo(self) -> None:
        """Take back a resignation, or the person's last move and its reply."""
        if self.game.resigned:
            self.game.undo()
        elif self.has_moved:
            self._comments |= self.game.comments
            self.game.undo()
            if self.opponent is not None and self.game.position.turn != self.side:
                self.game.undo()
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
        if turn in self._comments:
            self.game.comments[turn] = self._comments[turn]
        self.game.play(self._line[turn - 1])

    def resign(self) -> None:
        """Give up. Of two people, the one to move does."""
        self.game.resign(None if self.opponent is None else self.side)

    def hint(self, position: Position) -> Move:
        """What the engine would play."""
        require_not_resigned(self.game)
        engine = traits(players.Engine(nodes=_HINT_NODES)).core()
        return engine.choose(position, 0, self.game.positions[:-1])
