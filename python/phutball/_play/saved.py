"""Who plays on in a saved game. A record never loads code or a network."""

import copy
import re

from phutball._native import Position
from phutball._play.session import Session
from phutball.game import Game
from phutball.players import Player
from phutball.players.text import is_model, is_source, parse_stored
from phutball.side import Side, other


def programs(game: Game, mine: Side | str | None = None) -> dict[Side, str]:
    """The tags that name a program and not a person, with the likelier opponent's first."""
    mine = Position(turn=mine or "red").turn
    tags = {side: str(game.tags.get(side.title(), "")) for side in (other(mine), mine)}
    built_in = {side: tag for side, tag in tags.items() if parse_stored(tag)}
    return built_in | {side: tag for side, tag in tags.items() if _must_be_loaded(tag)}


def _must_be_loaded(tag: str) -> bool:
    return is_source(tag) or is_model(tag) or bool(re.match(r"(?i)\s*engine\s*:.*network", tag))


def built_in_opponent(game: Game, mine: Side | str | None = None) -> str | None:
    return next(filter(parse_stored, programs(game, mine).values()), None)


def resumed(
    game: Game, opponent: Player | str | None, side: Side | str | None, seed: int | None
) -> Session:
    """A session at a copy of `game`. By default `opponent` has its old side, or a program's."""
    game = copy.copy(game)
    own = [s for s in (Side.BLUE, Side.RED) if game.tags.get(s.title()) == str(opponent)]
    theirs = [*own, *programs(game)]
    if opponent is not None or built_in_opponent(game):
        for seat in theirs:  # Someone else may have it now.
            game.tags.pop(seat.title(), None)
    side = side or (other(theirs[0]) if theirs else game.position.turn)
    return Session(game, opponent, side, seed)
