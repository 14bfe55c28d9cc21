"""The board that players are set on, where some can play on only one."""

import contextlib
from collections.abc import Iterable

from phutball._native import Position, Rules
from phutball.players.kinds import Player, traits


def rules_for(
    players: Iterable[Player], rules: Rules | str | None = None, start: object = None
) -> Rules | str | None:
    """A user's `rules`, or else a model's, unless `start` has rules of its own."""
    made_for = next(filter(None, (traits(player).rules for player in players)), None)
    if rules is not None or made_for is None:
        return rules
    if isinstance(start, str):
        with contextlib.suppress(ValueError):
            return Position.parse(start, rules=made_for).rules
    return made_for if start is None else None


def require_board(players: Iterable[Player], rules: Rules) -> None:
    for player in players:
        traits(player).require_board(rules)
