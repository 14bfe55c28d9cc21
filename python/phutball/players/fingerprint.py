"""What a user's function answers in fixed positions, which tells it from other code or weights.

Folders store these answers, so the positions and the encoding are part of the dataset format.
"""

import base64
import contextlib
import dataclasses
import functools
import itertools
import zlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from phutball._native import Batch, Position, Rules
from phutball.players.kinds import Greedy
from phutball.players.traits import Code

Answers = NDArray[np.int16]
"""A row for each position: a code for a move or an action, or three numbers of an evaluator's."""

TOLERANCE = 0.003
"""The root mean square by which an evaluator's numbers may differ. See benches/sameness.py."""
_UNIT = 8192
_NO_ANSWER = -(2**15)
_MOST_PROBES = 512


@dataclasses.dataclass(frozen=True, eq=False)
class Fingerprint:
    answers: Answers
    spread: float
    """How far from these its answers were when it was asked again, in other batches."""
    depends_on_batch: bool = False

    @classmethod
    def take(cls, code: Code, rules: Rules, *, games: int, batch_size: int) -> Self | None:
        """None if the function only fails. Its batches have the size that a job's have."""
        if code.gives == "move":  # It may be slow, so a short job asks it little.
            count = min(8 * games, 128)
        else:
            count = _MOST_PROBES if code.gives == "actions" else 64
        positions, size = _probes(rules)[:count], min(games, batch_size)
        first = answers(code, positions, size)
        if (first == _NO_ANSWER).all():
            return None
        # Sparse boards with sparse and crowded with crowded, so that each has other company.
        order = np.argsort([np.count_nonzero(position.board) for position in positions])
        again = answers(code, [positions[i] for i in order], size, min(size, count) // 2 or 1)
        found = cls(first, _distance(first[order], again))
        if found.is_steady or code.gives == "move":
            return found
        chance = _distance(first, answers(code, positions, size))
        return cls(first, found.spread, found.spread > 3 * chance + _allowance(first))

    @property
    def is_steady(self) -> bool:
        """Whether its answers depend on the position alone, as they must to prove anything."""
        return self.spread <= _allowance(self.answers)

    def matches(self, other: Self) -> bool:
        """Whether both are steady, and differ by no more than rounding would explain."""
        return self.is_steady and other.is_steady and not self.contradicts(other)

    def contradicts(self, other: Self) -> bool:
        """Whether they differ by more than rounding and their own randomness would explain."""
        mine, theirs = self._beside(other)
        chance = 0.0 if self.is_steady else 1.5 * self.spread + 1.5 / len(mine) ** 0.5
        return _distance(mine, theirs) > _allowance(mine) + chance

    def is_indistinguishable(self, other: Self) -> bool:
        """As `matches`, but with no move that differs."""
        mine, theirs = self._beside(other)
        return self.matches(other) and (mine.shape[1] > 1 or np.array_equal(mine, theirs))

    def _beside(self, other: Self) -> tuple[Answers, Answers]:
        return self.answers[: len(other.answers)], other.answers[: len(self.answers)]

    def to_json(self) -> dict[str, Any]:
        packed = base64.b64encode(self.answers.astype("<i2").tobytes()).decode()
        return {"positions": len(self.answers), "answers": packed, "spread": self.spread}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        numbers = np.frombuffer(base64.b64decode(stored["answers"]), "<i2")
        return cls(numbers.reshape(stored["positions"], -1), stored["spread"])


def answers(
    code: Code, positions: Sequence[Position], size: int, each: int | None = None
) -> Answers:
    """It is asked about `each` at a time, which are repeated to fill a batch of `size`.

    A function that fails here gives no answer. If it fails in a game too, that says why.
    """
    each = 1 if code.gives == "move" else each or size
    found = np.full((len(positions), 3 if code.gives == "evaluation" else 1), _NO_ANSWER, np.int16)
    for first in range(0, len(positions), each):
        asked = positions[first : first + each]
        with contextlib.suppress(Exception):
            found[first : first + each] = _ask(code, asked, size)
    return found


def move_code(after: Position) -> int:
    """What stands for the turn that led to a position."""
    return zlib.crc32(after.text.encode()) % 2**15


def slips_allowed(count: int) -> int:
    """In how many of so many positions rounding may turn a near tie into another move."""
    return count // 1000 + (count >= 100)


def _ask(code: Code, positions: Sequence[Position], size: int) -> Any:
    if code.gives == "move":
        return move_code(positions[0].play(code.call(positions[0])))
    assert code.encoding is not None
    batch = Batch(itertools.islice(itertools.cycle(positions), size), **code.encoding)
    rows, masks = slice(len(positions)), batch.action_masks[: len(positions)].copy()
    if code.gives == "actions":
        return np.asarray(code.call(batch), np.int64).reshape(size, 1)[rows]
    logits, values = (np.asarray(part, np.float64)[rows] for part in code.call(batch))
    with np.errstate(invalid="raise", under="ignore"):
        logits = np.where(masks, np.maximum(logits, -1e30), -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        # These roots are a unit vector, and two waves over the actions show how far it has turned.
        roots = np.sqrt(odds / odds.sum(axis=1, keepdims=True))
        phases = np.arange(masks.shape[1]) ** 2.0
        numbers = np.c_[values.reshape(-1), roots @ np.cos(phases), roots @ np.sin(phases)]
        return np.round(numbers.clip(-3.9, 3.9) * _UNIT).astype(np.int16)


def _distance(one: Answers, other: Answers) -> float:
    """The share of moves that differ, or the root mean square of the numbers' differences."""
    if one.shape[1] == 1:
        return float(np.mean(one != other))
    return float(np.sqrt(np.mean((one.astype(float) - other) ** 2))) / _UNIT


def _allowance(found: Answers) -> float:
    return slips_allowed(len(found)) / len(found) if found.shape[1] == 1 else TOLERANCE


@functools.lru_cache(maxsize=8)
def _probes(rules: Rules) -> list[Position]:
    """Every third position in games of a yardstick, which are the same in every release."""
    found: list[Position] = []
    player, position, turns = Greedy(noise=0.4), Position(rules=rules), 0
    for seed in range(3 * _MOST_PROBES):
        if seed % 3 == 0:
            found.append(position)
        position, turns = position.play(player.choose(position, seed=seed)), turns + 1
        if position.winner or turns == 100:
            position, turns = Position(rules=rules), 0
    return found
