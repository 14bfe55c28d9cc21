"""Who played each stored game, and how it ended, with no move decoded."""

import dataclasses
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball.datasets import arrow
from phutball.datasets.columns import SIDES
from phutball.datasets.selection import Piece, Selection

_THREADS, _PIECES_AT_ONCE = 2, 16

Codes = dict[str | None, int]
"""A number for each name, in the order in which they were met. None is the lack of a name."""


@dataclasses.dataclass(frozen=True)
class Outcomes:
    """An entry for each of some games."""

    players: NDArray[np.int32]
    """`(2, games)`: the codes of Red and of Blue."""
    winner: NDArray[np.int8]
    """0 for Red, 1 for Blue and 2 for neither."""
    turns: NDArray[np.int32]
    resigned: NDArray[np.bool_]

    @classmethod
    def of(cls, games: Selection, codes: Codes) -> Self:
        """All of them, in order. There is at least one."""
        parts = [vars(part) for part in by_piece(games, codes)]
        order = slice(None) if games.order is None else games.order
        return cls(**{k: np.concatenate([p[k] for p in parts], -1)[..., order] for k in parts[0]})


def by_piece(games: Selection, codes: Codes) -> Iterator[Outcomes]:
    """It adds the names that it meets to `codes`, and holds only a few pieces at a time."""
    results: Codes = {side: code for code, side in enumerate([*SIDES, None])}
    with ThreadPoolExecutor(_THREADS) as pool:
        for first in range(0, len(games.pieces), _PIECES_AT_ONCE):
            for read in pool.map(_read, games.pieces[first : first + _PIECES_AT_ONCE]):
                yield Outcomes(
                    players=np.stack([_coded(read[side], codes) for side in SIDES]),
                    winner=_coded(read["winner"], results).astype(np.int8),
                    turns=arrow.numbers_of(read["turns"]),
                    resigned=arrow.flags_of(read["resigned"]),
                )


def _read(piece: Piece) -> dict[str, pa.Array]:
    table = piece.read([*SIDES, "winner", "turns", "resigned"])
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    return columns | {
        name: columns[name].dictionary_encode("encode") for name in (*SIDES, "winner")
    }


def _coded(names: pa.DictionaryArray, codes: Codes) -> NDArray[np.int32]:
    own = [codes.setdefault(name, len(codes)) for name in names.dictionary.to_pylist()]
    coded: NDArray[np.int32] = np.array(own, np.int32)[arrow.numbers_of(names.indices)]
    return coded
