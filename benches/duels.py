"""The learned engine against the classic one, with the CPU time of every move measured.

Finished matches are kept in runs/duels until the last has ended, so a run that was stopped resumes.
"""

import dataclasses
import functools
import json
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import phutball as pb
from phutball import players
from phutball.players.kinds import traits
from timing import report, target

GAMES = 200
MAX_TURNS = 1000
UNFINISHED = Path(__file__).parents[1] / "runs" / "duels"
MATCHES = [
    # The opponent, the engine's share of its time, the rules, and the share of games to win.
    (players.AlphaBeta(), 1, "19x15", 0.98),
    (players.AlphaBeta(), 1, "17x13", 0.85),
    (players.AlphaBeta(), 1, "25x25", 0.85),
    (players.AlphaBeta(), 1, "19x15,must-continue", 0.85),
    (players.AlphaBeta(nodes=200_000), 0.1, "19x15", 0.9),
    (players.AlphaBeta(nodes=200_000), 0.01, "19x15", 0.5),
]


@dataclasses.dataclass(frozen=True)
class Duel:
    """From the side of the first player."""

    name: str
    wins: int
    truncated: int
    time_ratio: float
    """Its CPU time for a move, over the other's."""


def play(
    pair: tuple[players.Player, players.Player], start: pb.Position, first_is_red: bool
) -> tuple[int | None, list[float], list[int]]:
    """The winner's place in `pair`, and each player's seconds and moves."""
    cores, positions = [traits(player).core() for player in pair], [start]
    seconds, moves = [0.0, 0.0], [0, 0]
    while not (position := positions[-1]).winner and len(positions) <= MAX_TURNS:
        mover, earlier = int((position.turn == "red") != first_is_red), positions[-33:-1]
        began = time.process_time()
        move = cores[mover].choose(position, len(positions), earlier)
        seconds[mover] += time.process_time() - began
        moves[mover] += 1
        positions.append(position.play(move))
    return position.winner and int((position.winner == "red") != first_is_red), seconds, moves


def duel(new: players.Player, old: players.Player, rules: str, games: int, seed: int) -> Duel:
    """Each opening of four men is played with both colours."""
    openings = pb.selfplay(games=games // 2, rules=rules, opening=4, max_turns=1, seed=seed)
    starts = [game.positions[0] for game in openings for _ in range(2)]
    with ProcessPoolExecutor() as pool:
        each = pool.map(functools.partial(play, (new, old)), starts, [True, False] * (games // 2))
        winners, seconds, moves = zip(*each, strict=True)
    mine, theirs = (sum(s[i] for s in seconds) / sum(m[i] for m in moves) for i in range(2))
    return Duel(str(new), winners.count(0), winners.count(None), mine / theirs)


def engine_with(share: float, old: players.Player, rules: str) -> players.Engine:
    """The engine with the nodes that take a little less than this share of `old`'s time."""
    nodes = share * (old.nodes or 20_000) / 3
    for seed in (1, 2):
        trial = duel(players.Engine(nodes=round(nodes)), old, rules, 8, seed)
        nodes *= 0.94 * share / trial.time_ratio
    return players.Engine(nodes=round(nodes))


def main() -> None:
    UNFINISHED.mkdir(parents=True, exist_ok=True)
    for number, (old, share, rules, goal) in enumerate(MATCHES):
        if not (file := UNFINISHED / f"{number}.json").exists():
            played = duel(engine_with(share, old, rules), old, rules, GAMES, seed=0)
            file.write_text(json.dumps(vars(played)))
        result = Duel(**json.loads(file.read_text()))
        report(f"{result.name} against {old} on {rules}", f"won {result.wins} of {GAMES}")
        target("  share won", result.wins / GAMES, at_least=goal)
        target("  share truncated", result.truncated / GAMES, at_most=0.05)
        target(f"  its time, over {share} of the other's", result.time_ratio / share, at_most=1)
    shutil.rmtree(UNFINISHED)
