"""Matches in which the CPU time of every move is measured.

Each finished pair of games is kept in runs/timed, so a run that was stopped goes on where it was.
"""

import dataclasses
import functools
import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import phutball as pb
from phutball import players
from phutball._support import networks
from phutball.players.kinds import traits

RUNS = Path(__file__).parents[1] / "runs"
MAX_TURNS = 1000


def kept(group: str) -> Path:
    """The folder for games that hold only for this version and this network."""
    return RUNS / group / f"{pb.__version__}-{networks.shipped().digest}"


class Entrant(Protocol):
    nodes: int

    def prepare(self, positions: list[pb.Position], seed: int) -> Callable[[], Any]:
        """What chooses a move in the last of a game's positions. Only that is timed."""


@dataclasses.dataclass(frozen=True)
class Current:
    """One of this build's players."""

    kind: type[players.Engine | players.AlphaBeta]
    nodes: int

    def __str__(self) -> str:
        return str(self.kind(nodes=self.nodes))

    def prepare(self, positions: list[pb.Position], seed: int) -> Callable[[], Any]:
        core = traits(self.kind(nodes=self.nodes)).core()
        return functools.partial(core.choose, positions[-1], seed, positions[:-1])


@dataclasses.dataclass(frozen=True)
class Duel:
    """From the side of the first entrant."""

    score: float
    margin: float
    """Half of the score's 95% interval, from the variance of the pairs."""
    truncated: int
    milliseconds: tuple[float, float]
    """Each one's CPU time for a move."""

    @property
    def time_ratio(self) -> float:
        return self.milliseconds[0] / self.milliseconds[1]

    def __str__(self) -> str:
        own, other = self.milliseconds
        return f"{self.score:.1%} ± {self.margin:.1%}, at {own:.3g} and {other:.3g} ms a move"


def play(pair: tuple[Entrant, Entrant], start: pb.Position) -> list[float]:
    """With each colour: the first one's score, the games cut off, and each one's time and moves."""
    score, truncated, seconds, moves = 0.0, 0, [0.0, 0.0], [0, 0]
    for colour in ("red", "blue"):
        positions = [start]
        while not (position := positions[-1]).winner and len(positions) <= MAX_TURNS:
            mover = int(position.turn != colour)
            choose = pair[mover].prepare(positions[-33:], len(positions))
            began = time.process_time()
            move = choose()
            seconds[mover] += time.process_time() - began
            moves[mover] += 1
            positions.append(position.play(str(move)))
        score += (position.winner == colour) / 2 if position.winner else 0.25
        truncated += not position.winner
    return [score, truncated, *seconds, *moves]


def duel(new: Entrant, old: Entrant, rules: str, games: int, seed: int = 0) -> Duel:
    """Each opening of four men is played with both colours."""
    folder = kept("timed")
    folder.mkdir(parents=True, exist_ok=True)
    openings = pb.selfplay(games=games // 2, rules=rules, opening=4, max_turns=1, seed=seed)
    with (
        (folder / f"{new} {old} {rules} {seed}".replace(":", " ")).open("a+", buffering=1) as file,
        ProcessPoolExecutor() as pool,
    ):
        file.seek(0)
        pairs = [json.loads(line) for line in file][: games // 2]
        starts = [game.positions[0] for game in openings][len(pairs) :]
        for pair in pool.map(functools.partial(play, (new, old)), starts):
            pairs.append(pair)
            print(json.dumps(pair), file=file)
    scores = np.array(pairs)[:, 0]
    _, truncated, own, other, own_moves, other_moves = np.sum(pairs, axis=0)
    margin = 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
    times = 1000 * own / own_moves, 1000 * other / other_moves
    return Duel(scores.mean(), margin, int(truncated), times)


def engine_with(share: float, old: Entrant, rules: str) -> Current:
    """The engine with the nodes that take a little less than this share of `old`'s time."""
    nodes = share * old.nodes / 2
    for seed in (1, 2):
        trial = duel(Current(players.Engine, round(nodes)), old, rules, 8, seed)
        nodes *= 0.96 * share / trial.time_ratio
    return Current(players.Engine, round(nodes))
