"""Warnings that point to the user's own line."""

import itertools
import sys
import traceback
import warnings

from phutball._support.text import printable


def warn(text: str) -> None:
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    depth = len(list(itertools.takewhile(lambda name: name.startswith("phutball."), modules)))
    warnings.warn(printable(text), stacklevel=depth + 1)
