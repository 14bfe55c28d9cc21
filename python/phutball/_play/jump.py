"""A jump that a person is putting together, hop by hop."""

import enum

from phutball import _native
from phutball._native import Position


class Ending(enum.Enum):
    """What a click in mid-jump would do to the turn, if it ends it."""

    PLAIN = enum.auto()
    GOAL = enum.auto()
    OWN_GOAL = enum.auto()


def ending_of(after: Position) -> Ending | None:
    if after.winner:
        return Ending.OWN_GOAL if _native.is_own_goal(after) else Ending.GOAL
    return None if after.is_jumping else Ending.PLAIN


def hops(position: Position) -> dict[str, Ending | None]:
    """Where the ball can land. A hop after which there is no other ends the turn by itself."""
    landings = _native.landings(position).items()
    return {point: ending_of(position.step(action)) for point, action in landings}


def stop(position: Position) -> Ending | None:
    """None if the jump cannot stop here."""
    return ending_of(position.play("stop")) if _native.may_stop(position) else None
