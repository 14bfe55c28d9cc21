"""How many puzzles a player solves."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from phutball import _native
from phutball._drawing import charts
from phutball._drawing.page import image
from phutball._native import Move, Rules
from phutball._support import tables
from phutball._support.pickles import Versioned
from phutball._support.text import counted, printable
from phutball.players import Player
from phutball.players.boards import require_board
from phutball.players.kinds import traits
from phutball.players.participant import named
from phutball.tactics.puzzle import Puzzle, solves
from phutball.tactics.suites import suite

_Key = TypeVar("_Key", int, str)
_BATCH = 4096
_PUZZLES_PER_THREAD = 32
"""For a player that takes no batches: enough that threads seldom wait between steps of the bar."""


@dataclasses.dataclass(frozen=True, repr=False)
class Score(Versioned):
    """How a player did on some puzzles.

    Attributes:
        name: The player's.
        count: How many puzzles there were.
        solved: The share of them that it solved, from 0 to 1.
        by_turns: That share for each length. Wins and defences take 1 turn, and "force" 2.
        by_kind: That share for each kind. Puzzles with no kind are left out.
        missed: The puzzles that it did not solve, in order.
    """

    name: str
    count: int
    solved: float
    by_turns: dict[int, float]
    by_kind: dict[str, float]
    missed: list[Puzzle]

    def __repr__(self) -> str:
        return f"<Score: {self._headline}>"

    def __str__(self) -> str:
        rows = ([label, f"{share:.1%}"] for label, share in self._shares.items())
        return f"{self._headline}\n\n{tables.as_text([['puzzles', 'solved'], *rows])}"

    def _repr_html_(self) -> str:
        chart = charts.shares("Puzzles solved", self._shares)
        return tables.paragraph(self._headline) + image(chart)

    @property
    def _headline(self) -> str:
        right = f"{self.count - len(self.missed):,} of {self.count:,}"
        return f"{printable(self.name)} solves {right} ({self.solved:.1%})"

    @property
    def _shares(self) -> dict[str, float]:
        lengths = {f"in {counted(n, 'turn')}": share for n, share in self.by_turns.items()}
        return self.by_kind | lengths


def score(
    player: Player | str,
    puzzles: Iterable[Puzzle] | str,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Score:
    """Ask a player for its move in each puzzle, and count those that lead where a solution does.

    >>> score("greedy", "19x15-v1").by_kind["win"] > 0.9
    True

    A jump by another path to the same position is right. A move that wins more slowly is not.

    Args:
        player: A player, or its text. One that takes batches is shown up to 4,096 puzzles at once.
        puzzles: Any puzzles, or the name of a `suite`.
        seed: The same seed gives the same score, whatever the threads.
        threads: By default, one for each core.
        progress: Whether to show a bar on standard error; by default, in terminals and notebooks.
    """
    from phutball._support.progress import meter  # It loads tqdm.

    ((name, solver),), posed = named([player]).items(), _listed(puzzles)
    right = [False] * len(posed)
    with meter("Scoring", progress) as show:
        for done, (index, move) in enumerate(_moves(solver, posed, seed, threads), 1):
            right[index] = solves(posed[index], move)
            show(done / len(posed), f"{done:,} of {len(posed):,} puzzles")

    def shares(key: Callable[[Puzzle], _Key | None]) -> dict[_Key, float]:
        groups = collections.defaultdict(list)
        for puzzle, is_right in zip(posed, right, strict=True):
            if (group := key(puzzle)) is not None:
                groups[group].append(is_right)
        return {group: sum(own) / len(own) for group, own in groups.items()}

    return Score(
        name=name,
        count=len(posed),
        solved=sum(right) / len(posed),
        by_turns=dict(sorted(shares(lambda p: p.turns or 1 + (p.kind == "force")).items())),
        by_kind=shares(lambda puzzle: puzzle.kind),
        missed=[puzzle for puzzle, is_right in zip(posed, right, strict=True) if not is_right],
    )


def _listed(puzzles: Iterable[Puzzle] | str) -> list[Puzzle]:
    if isinstance(puzzles, str):
        return suite(puzzles)
    listed = list(puzzles) if isinstance(puzzles, Iterable) else [puzzles]
    for puzzle in listed:
        if not isinstance(puzzle, Puzzle):
            raise TypeError(f"puzzles must be Puzzles, not {type(puzzle).__name__}")
    if not listed:
        raise ValueError("puzzles must hold at least one puzzle")
    return listed


def _moves(
    player: Player, puzzles: list[Puzzle], seed: int, threads: int | None
) -> Iterator[tuple[int, Move]]:
    """Each puzzle's index and the player's move, one board after another."""
    core, threads = traits(player).core(), _native.thread_count(threads)
    size = _BATCH if core.is_batched else _PUZZLES_PER_THREAD * threads
    boards: dict[Rules, list[int]] = collections.defaultdict(list)
    for index, puzzle in enumerate(puzzles):
        boards[puzzle.position.rules].append(index)
    for rules in boards:
        require_board([player], rules)
    for indices in boards.values():
        for first in range(0, len(indices), size):
            part = indices[first : first + size]
            moves = core.choose_each([puzzles[i].position for i in part], part, seed, threads)
            yield from zip(part, moves, strict=True)
