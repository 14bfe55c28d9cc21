"""The two players."""

import enum


class Side(enum.StrEnum):
    """Red moves first and scores on the last row; Blue scores on row 1."""

    RED = "red"
    BLUE = "blue"


def other(side: Side) -> Side:
    return Side.BLUE if side == Side.RED else Side.RED
