"""A round's games: a little of every kind of board, and most on the standard one."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import phutball as pb
from phutball import players

BOARDS = [
    # The share of the games, and the ranges of the rows and of the columns.
    (0.32, (19, 19), (15, 15), ""),
    (0.12, (19, 19), (15, 15), ",must-continue"),
    (0.03, (25, 25), (25, 25), ""),
    (0.03, (20, 25), (7, 25), ""),
    (0.02, (20, 25), (7, 25), ",must-continue"),
    (0.09, (14, 18), (9, 19), ""),
    (0.07, (12, 18), (7, 19), ",must-continue"),
    (0.13, (11, 13), (7, 13), ""),
    (0.07, (5, 10), (5, 11), ""),
    (0.05, (5, 11), (3, 11), ",must-continue"),
    (0.04, (7, 19), (2, 6), ""),
]
_STARTS = 500


class Explorer(players.Engine):
    """Now and then it plays one of the lesser moves, as a search must judge those too."""

    _plausible_noise = 0.06


def starts(rules: pb.Rules, rng: random.Random) -> list[pb.Position]:
    """The usual start with a few men, but also other points for the ball, and crowded boards."""
    points = [(row, col) for row in range(rules.rows) for col in range(rules.cols)]
    boards = np.zeros((_STARTS, rules.rows, rules.cols), np.int8)
    for board in boards:
        crowd = rng.choices([0.04, 0.12, 0.25], [75, 20, 5])[0]
        for point in rng.sample(points, rng.randint(0, int(crowd * len(points)))):
            board[point] = 1
        centre = (rules.rows - 1) // 2, rules.cols // 2
        anywhere = rng.randrange(1, rules.rows - 1), rng.randrange(rules.cols)
        board[centre if rng.random() < 0.6 else anywhere] = 2
    return list(pb.Positions.from_arrays(boards, rules=rules))


def play(
    folder: Path, player: players.Player, games: int, seed: int, threads: int | None
) -> Iterator[pb.Dataset]:
    """Games that are in the folder already are not played again."""
    rng = random.Random(seed)
    for index, (share, rows, cols, option) in enumerate(BOARDS):
        rules = pb.Rules.parse(f"{rng.randint(*rows)}x{rng.randint(*cols)}{option}")
        yield pb.selfplay(
            folder / f"{index:02}",
            games=max(1, round(share * games)),
            player=player,
            start=starts(rules, rng),
            max_turns=12 * rules.rows,
            seed=rng.getrandbits(63),
            threads=threads,
            progress=False,
        )
