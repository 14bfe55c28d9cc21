"""Words to show: users' text made safe, and chances."""

import bisect
import itertools
import unicodedata

_JOINERS = "\u200c\u200d"  # Persian, the scripts of India and emoji are spelled with them.
_NOT_XML = "\ufffe\uffff"


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if _is_harmless(c) else repr(c)[1:-1] for c in text)


def _is_harmless(character: str) -> bool:
    if character.isprintable() or character in _JOINERS:
        return True
    # Spaces, private use, and characters that are newer than this Python.
    return unicodedata.category(character) in ("Zs", "Co", "Cn") and character not in _NOT_XML


def shortened(text: str, columns: int) -> str:
    """`printable` text that takes at most so many columns. Some characters take two."""
    text = printable(text[: columns + 1])
    ends = list(itertools.accumulate(1 + (unicodedata.east_asian_width(c) in "WF") for c in text))
    if not ends or ends[-1] <= columns:
        return text
    return text[: bisect.bisect_right(ends, columns - 3)] + "..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(chances: float, is_proved: object = False) -> str:
    """Only what is proved shows as 0% or 100%."""
    return f"{chances if is_proved else min(max(chances, 0.01), 0.99):.0%}"
