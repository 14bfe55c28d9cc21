"""The engine against itself, and its depth in a tenth of a second."""

import statistics

import phutball as pb
from phutball import _native, players
from timing import report, target


def main() -> None:
    for nodes in (1000, 4000, 16000):
        result = pb.match(
            f"alphabeta:nodes={nodes}", f"alphabeta:nodes={nodes // 4}", games=100, progress=False
        )
        target(f"{nodes:,} nodes against a quarter of them", result.wins / 100, at_least=0.65)
    positions = [position for game in result.data for position in game.positions[:-1]][::20][:200]
    analyses = [players.AlphaBeta(seconds=0.1).analyse(position) for position in positions]
    undecided = [found for found in analyses if _native.turns_to_end(found.score) is None]
    target("median depth at 100 ms", statistics.median(a.depth for a in analyses), at_least=8)
    report("nodes a second", f"{statistics.median(a.nodes for a in undecided) * 10:,.0f}")
