"""The learned engine against the classic one, at a share of its time."""

from phutball.players import AlphaBeta, Engine
from timed import Current, duel, engine_with
from timing import report, target

GAMES = 200
MATCHES = [
    # The opponent's nodes, the engine's share of its time, the rules, and the score to reach.
    (20_000, 1, "19x15", 0.98),
    (20_000, 1, "17x13", 0.85),
    (20_000, 1, "25x25", 0.85),
    (20_000, 1, "19x15,must-continue", 0.85),
    (200_000, 0.01, "19x15", 0.5),
]


def main() -> None:
    new, old = Current(Engine, 75), Current(AlphaBeta, 20_000)
    report(f"{new} against {old} on 19x15", str(duel(new, old, "19x15", GAMES)))
    for nodes, share, rules, goal in MATCHES:
        old = Current(AlphaBeta, nodes)
        result = duel(new := engine_with(share, old, rules), old, rules, GAMES)
        report(f"{new} against {old} on {rules}", str(result))
        target("  its score", result.score, at_least=goal)
        target("  share truncated", result.truncated / GAMES, at_most=0.05)
        target(f"  its time, over {share} of the other's", result.time_ratio / share, at_most=1)
