"""The two players."""

import enum


class Side(enum.StrEnum):
    """Red moves first and scores on the last row; Blue scores on row 1."""

    RED = "red"
    BLUE = "blue"


Side.__module__ = "phutball"  # The name that pickles record.
