"""Makes a test suite from real games on 19x15. "19x15-v1" was made this way, and is never remade.

python scripts/make_suite.py runs/suite.tsv --minutes 60

The same command goes on from the file. `tests/suite` checks the answers with a search of its own.
"""

import argparse
import collections
import contextlib
import itertools
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import phutball as pb
from phutball import _native, players, tactics
from phutball._support import networks
from phutball._support.files import write_atomically
from phutball.side import other
from phutball.tactics import Puzzle, suites

Group = tuple[str, int]

WANTED = {("win", 1): 150, ("defend", 1): 250, ("forced", 2): 250, ("forced", 3): 250}
WANTED |= {("forced", 4): 200, ("forced", 5): 100}
PLAYERS = ["greedy:noise=0.2", "greedy", "level:12", "level:13", "level:15", "mcts:simulations=100"]
PLAYERS += ["engine:nodes=50,noise=0.1", "engine:nodes=300", "engine:nodes=2000,noise=0.02"]
HABIT_SHARE = 0.2
"""The most of a group that all the habits together may solve. A few stay, since they do work."""
MOST_SOLUTIONS, MOST_PATHS = 12, 1000
MOST_NODES = {2: (1e4, 1e6), 3: (1e5, 1e7), 4: (2e5, 2e7), 5: (2e6, 8e7)}
"""By turns, for ruling out a quicker win and for listing the solutions. Past them it is dropped."""


def games(seed: int) -> Iterator[pb.Game]:
    """Each player against each, from 0 to 20 random men."""
    draw = random.Random(seed)
    while True:
        options = {"red": draw.choice(PLAYERS), "blue": draw.choice(PLAYERS), "max_turns": 200}
        options |= {"opening": draw.randint(0, 20), "seed": draw.getrandbits(60)}
        yield pb.selfplay(games=1, threads=1, progress=False, **options)[0]


def passed(position: pb.Position) -> pb.Position:
    return _native.with_turn(position, other(position.turn))


def row_after(position: pb.Position, jump: pb.Move) -> int:
    return _native.ball_row(position.play(jump), position.turn)


def fewest_hops(position: pb.Position) -> int:
    wins = (jump for jump in position.jumps() if position.play(jump).winner == position.turn)
    return min(len(jump.points) - 1 for jump in wins)


def puzzle_at(position: pb.Position, group: Group, *, allows_habits: bool) -> Puzzle | None:
    kind, turns = group
    can_win = tactics.winning_jump(position) is not None
    if can_win != (kind == "win"):
        return None
    sides = (position, passed(position))
    if any(next(itertools.islice(side.jumps(), MOST_PATHS, None), None) for side in sides):
        return None
    solutions, hops = [], 0
    if kind == "win":
        solutions = [m for m in position.moves() if position.play(m).winner == position.turn]
        hops = fewest_hops(position)
    elif kind == "defend" and tactics.winning_jump(sides[1]):
        solutions, hops = tactics.defences(position), fewest_hops(sides[1])
    elif kind == "forced":
        # The engine only says where a proof is worth the time.
        guess = players.Engine(nodes=3000).analyse(position)
        is_likely = guess.score == 1000 - (2 * turns - 1)
        if is_likely and (allows_habits or not is_habitual(Puzzle(position, (guess.move,), 0))):
            solutions = quickest_wins(position, turns)
    puzzle = Puzzle(position, tuple(solutions), hops, turns=turns, kind=kind)
    is_fit = 1 <= len(solutions) <= MOST_SOLUTIONS and (allows_habits or not is_habitual(puzzle))
    return puzzle if is_fit else None


def quickest_wins(position: pb.Position, turns: int) -> list[pb.Move]:
    """Their first moves, if they take just so many turns."""
    network, (sooner, listing) = networks.shipped().core, map(int, MOST_NODES[turns])
    with contextlib.suppress(pb.BudgetError):
        if not tactics.forced_win(position, turns=turns - 1, max_nodes=sooner):
            return (_native.quickest_wins(network, position, turns, listing) or [[]])[0]
    return []


def hopping_forward(position: pb.Position) -> pb.Position:
    """Where the ball ends if it takes the hop that gains most, for as long as one gains."""
    side = position.turn
    while position.turn == side and not position.winner:
        hops = [position.step(action) for action in _native.landings(position).values()]
        best = max(hops, key=lambda after: _native.ball_row(after, side), default=position)
        if _native.ball_row(best, side) <= _native.ball_row(position, side):
            return (
                position.step(position.rules.num_actions - 1) if position.is_jumping else position
            )
        position = best
    return position


def is_habitual(puzzle: Puzzle) -> bool:
    """Whether a move that takes no thought solves it."""
    position = puzzle.position
    answers = {position.play(move) for move in puzzle.solutions}
    if puzzle.kind == "win":  # Any search of all the jumps solves these, and Greedy makes one.
        return hopping_forward(position) in answers
    moves = {players.Greedy().choose(position, seed=seed) for seed in range(12)}
    for side in (position, passed(position)):
        if jump := max(side.jumps(), key=lambda jump: row_after(side, jump), default=None):
            moves |= {pb.Move(jump.points[-1])} if 0 < row_after(side, jump) < 20 else set()
            moves |= {jump} if side is position else {pb.Move(jump.points[1])}
    legal = set(position.moves()) | set(position.jumps())
    return bool(answers & {hopping_forward(position), *map(position.play, moves & legal)})


def first_puzzle(game: pb.Game, group: Group, *, allows_habits: bool) -> Puzzle | None:
    """A game gives at most one, so that no two are steps of the same fight."""
    positions = game.positions[-16:-1] if group[0] == "forced" else game.positions[:-1]
    for position in random.Random(str(game)).sample(positions, len(positions)):
        if puzzle := puzzle_at(position, group, allows_habits=allows_habits):
            return puzzle
    return None


def shape(puzzle: Puzzle) -> bytes:
    """The same for a position, its mirror image, and either with the colours swapped."""
    planes = puzzle.position.observation()
    return min(planes.tobytes(), planes[..., ::-1].tobytes())


def main(out: Path, minutes: float, threads: int) -> None:
    found = {shape(one): one for one in (suites.parse(out.read_text()) if out.exists() else [])}
    deadline, played = time.monotonic() + 60 * minutes, games(len(found))
    habitual = collections.Counter((p.kind, p.turns) for p in found.values() if is_habitual(p))

    def lacking(group: Group) -> int:
        return WANTED[group] - sum((p.kind, p.turns) == group for p in found.values())

    def allows_habits(group: Group) -> bool:
        return habitual[group] + 1 <= HABIT_SHARE * (WANTED[group] - lacking(group) + 1)

    def look(game: pb.Game, group: Group) -> Puzzle | None:
        return first_puzzle(game, group, allows_habits=allows_habits(group))

    with ThreadPoolExecutor(threads) as pool:
        while (group := next(filter(lacking, WANTED), None)) and time.monotonic() < deadline:
            looked = list(pool.map(look, itertools.islice(played, 100), itertools.repeat(group)))
            for puzzle in filter(None, looked):
                is_wanted = lacking(group) and (allows_habits(group) or not is_habitual(puzzle))
                if is_wanted and found.setdefault(shape(puzzle), puzzle) is puzzle:
                    habitual[group] += is_habitual(puzzle)
            write_atomically(out, suites.written(found.values()).encode())
            print(f"{len(found):,} of {sum(WANTED.values()):,}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--threads", type=int, default=2)
    main(**vars(parser.parse_args()))
