"""The two players."""

import enum


class Side(enum.StrEnum):
    """Red moves first and scores on the last row; Blue scores on row 1."""

    RED = "red"
    BLUE = "blue"

    @property
    def _other(self) -> "Side":
        return Side.BLUE if self == Side.RED else Side.RED


Side.__module__ = "phutball"  # The name that pickles record.


def victory(winner: Side, resigned: Side | None) -> str:
    """A result in words."""
    return f"{winner.title()} has won{' by resignation' * bool(resigned)}"
