"""The speed of the learned engine, beside the classic one's."""

import time

import numpy as np
import phutball as pb
from phutball.players import AlphaBeta, Engine
from timing import report, target


def rates(engines: list[Engine | AlphaBeta], games: int) -> list[float]:
    """Nodes a second. The engines take turns to go through Red's moves of the same games."""
    data = pb.selfplay(games=games, player="level:15", opening=4, max_turns=100, progress=False)
    nodes, seconds = np.zeros((2, len(engines)))
    for game in data:
        for place, engine in enumerate(engines):
            began = time.perf_counter()
            nodes[place] += sum(engine.analyse(each).nodes for each in game.positions[:-1:2])
            seconds[place] += time.perf_counter() - began
    return list(nodes / seconds)


def main() -> None:
    learned, classic = rates([Engine(), AlphaBeta()], games=20)
    report("nodes a second, learned and classic", f"{learned:,.0f} and {classic:,.0f}")
    target("  the ratio", learned / classic, at_least=0.5)
