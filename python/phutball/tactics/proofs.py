"""`tactics.solve`, and the proofs that it finds."""

import contextlib
import os
import time
from typing import Any

from phutball import _native
from phutball._drawing.page import beside, of_position
from phutball._native import Move, Position
from phutball._support import networks, tables
from phutball._support.pickles import Versioned
from phutball._support.text import shortened
from phutball.side import Side
from phutball.tactics.checkpoint import Checkpoint

SECONDS = 60
"""How long a search with no limit lasts."""
MEGABYTES = 1000
_TO_EXPLORE = "display.replay(proof) steps through it, and lets you try any defence."


class Proof(Versioned):
    """A strategy that wins a position against every defence. `solve` finds one.

    It pickles. `display.replay` steps through its line, and lets you try any defence.
    """

    _core: _native.Proof

    def __init__(self) -> None:
        raise TypeError("a Proof is not made by hand; call tactics.solve")

    @property
    def position(self) -> Position:
        """The position that was solved."""
        return self._core.position

    @property
    def winner(self) -> Side:
        """The side that wins, which need not be the one to move."""
        return self._core.winner

    @property
    def turns(self) -> int:
        """The most turns of their own that the winner needs. There may be a quicker way."""
        return self._core.turns

    @property
    def size(self) -> int:
        """How many patterns it has. Each gives the winner's move in a family of positions."""
        return self._core.size

    @property
    def line(self) -> tuple[Move, ...]:
        """A whole game, in which the loser plays the defences that the proof allows longest."""
        return self._core.line()

    def choose(self, position: Position | str) -> Move:
        """The winner's move in any `position` that play by the proof can reach, even in mid-jump.

        Raises:
            ValueError: The position is outside the proof.
        """
        return self._core.choose(position)

    def check(self) -> None:
        """Verify it anew from the rules, with no search and no network.

        Raises:
            ValueError: It is wrong. The message says where.
        """
        self._core.check()

    def __str__(self) -> str:
        return f"{self.winner} wins {within(self.turns)}"

    def __repr__(self) -> str:
        return f"<Proof of {shortened(self.position.text, 60)}: {self}>"

    def _repr_html_(self) -> str:
        moves = " ".join(f"{turn}.\u00a0{move}" for turn, move in enumerate(self.line, 1))
        words = [f"Proved: {self}. The main line is:", moves, _TO_EXPLORE]
        return beside(of_position(self.position), "".join(map(tables.paragraph, words)))

    def _state(self) -> dict[str, Any]:
        return {"file": self._core.to_bytes()}

    def _restore(self, state: dict[str, Any]) -> None:
        self._core = _native.Proof(state["file"])


def within(turns: int) -> str:
    if turns == 0:
        return "by an own goal"
    return "at once" if turns == 1 else f"within {turns} turns of their own"


def time_limit(seconds: float | None, max_nodes: int | None) -> float | None:
    return SECONDS if seconds is None and max_nodes is None else seconds


def solve(
    position: Position | str,
    *,
    seconds: float | None = None,
    max_nodes: int | None = None,
    max_megabytes: int = MEGABYTES,
    checkpoint: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Proof:
    """Prove a win of any length, for whichever side has one. It need not be the quickest.

    >>> solve("7x5", threads=1)
    <Proof of 7x5 red ball c4: red wins within 4 turns of their own>

    It stops at whichever of `seconds` and `max_nodes` comes first; with neither, after a minute.

    Args:
        position: A board's text, such as "11x11", means its usual start.
        max_megabytes: It also stops when what it has proved fills this much memory. The proof is
            then copied out, and is usually far smaller.
        checkpoint: A file to keep the search in. It is saved about once a minute, and when the
            search ends, even by Ctrl-C. The same call goes on from it, with its budget anew.
        threads: By default, one for each core. On one thread, a release finds the same proof on
            every machine. On more, it differs from run to run.
        progress: Whether a bar shows how much of the budget is used. By default it shows in a
            terminal or a notebook.

    Raises:
        BudgetError: It has proved nothing. The position may be a draw, or just too hard.
        ValueError: The checkpoint is damaged, or is that of another position.
    """
    from phutball._support.progress import meter

    start = _native.as_position(position)
    seconds = time_limit(seconds, max_nodes)
    file = None if checkpoint is None else Checkpoint(checkpoint)
    limits = max_nodes, seconds, max_megabytes, threads
    search = _native.Proving(
        networks.shipped().core, start, *limits, file.read(max_megabytes) if file else None
    )
    keeping = file.keeping(search) if file else contextlib.nullcontext(lambda: None)
    with keeping as save_if_due, meter("budget", progress) as show:
        began = time.monotonic()

        def tick(nodes: int, patterns: int) -> None:
            of_time = (time.monotonic() - began) / seconds if seconds else 0
            show(max(of_time, nodes / max_nodes if max_nodes else 0), f"{patterns:,} patterns")
            save_if_due()

        proof = Proof.__new__(Proof)
        proof._core = search.run(tick)
    return proof
