"""The engine against itself, its depth in a tenth of a second, and the ladder."""

import itertools
import statistics

import phutball as pb
from phutball import _native, players
from timing import report, target

LEVELS = [f"level:{level}" for level in players._LADDER]


def match(player: str, other: str, games: int) -> tuple[float, pb.Dataset]:
    """The share of the games that `player` wins, and the games."""
    result = pb.tournament([player, other], games=games, progress=False)
    return next(row.wins for row in result.standings if row.name == player) / games, result.data


def main() -> None:
    for nodes in (1000, 4000, 16000):
        share, data = match(f"alphabeta:nodes={nodes}", f"alphabeta:nodes={nodes // 4}", 100)
        target(f"{nodes:,} nodes against a quarter of them", share, at_least=0.65)
    positions = [position for game in data for position in game.positions[:-1]][::20][:200]
    analyses = [players.AlphaBeta(seconds=0.1).analyse(position) for position in positions]
    undecided = [found for found in analyses if _native.Score(found.score).turns_to_end is None]
    target("median depth at 100 ms", statistics.median(a.depth for a in analyses), at_least=8)
    report("nodes a second", f"{statistics.median(a.nodes for a in undecided) * 10:,.0f}")

    datasets = []
    for lower, higher in itertools.pairwise(LEVELS):
        share, data = match(higher, lower, 1000 if LEVELS.index(higher) < 13 else 200)
        target(f"{higher} against {lower}", share, at_least=0.65, at_most=0.9)
        datasets.append(data)
    datasets.append(match(LEVELS[0], "random", 1000)[1])
    print(pb.ratings(*datasets))
