"""Puzzles that come with the package and never change, so that papers can compare on them."""

import hashlib
import importlib.resources
from collections.abc import Iterable
from typing import cast

from phutball._native import Move, Position
from phutball.tactics.puzzle import Kind, Puzzle

CHECKSUMS = {"19x15-v1": "fe6f67560e91953435357ca9c55e7f5005548d2d58142a41f9ceb387b3809732"}
"""The SHA-256 of each suite's file."""


def suite(name: str) -> list[Puzzle]:
    """A frozen list of puzzles from real games, each with every right move proved.

    >>> len(suite("19x15-v1"))
    1200

    Args:
        name: The only one is "19x15-v1". It runs from wins and defences in one turn to forced wins
            in five, in that order, and is the same in every release.
    """
    if not isinstance(name, str):
        raise TypeError(f"a suite's name must be a str, not {type(name).__name__}")
    if name not in CHECKSUMS:
        raise ValueError(f"there is no suite {name[:80]!r}; the suites are {list(CHECKSUMS)}")
    file = importlib.resources.files(__package__).joinpath(f"{name}.tsv")
    if hashlib.sha256(data := file.read_bytes()).hexdigest() != CHECKSUMS[name]:
        raise ValueError(f"{file} has been altered; install phutball again")
    return parse(data.decode())


def parse(text: str) -> list[Puzzle]:
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return [
        Puzzle(
            Position.parse(position),
            tuple(map(Move, solutions.split())),
            int(hops),
            turns=int(turns),
            kind=cast(Kind, kind),
        )
        for kind, turns, hops, position, solutions in rows
    ]


def written(puzzles: Iterable[Puzzle]) -> str:
    """What `parse` reads."""
    rows = (
        f"{p.kind}\t{p.turns}\t{p.hops}\t{p.position.text}\t{' '.join(map(str, p.solutions))}\n"
        for p in puzzles
    )
    return "kind\tturns\thops\tposition\tsolutions\n" + "".join(rows)
