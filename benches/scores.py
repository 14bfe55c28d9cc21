"""The ladder on the frozen suite, and what scoring costs.

python benches/scores.py runs/*/model.onnx    # Those files' rows, in place of the ladder's.
"""

import sys

import phutball as pb
from phutball import players, tactics
from timing import seconds, side_by_side, target

SUITE = "19x15-v1"


def row(name: str, level: str, result: tactics.Score) -> None:
    """As the manual's table has it."""
    longer = (share for turns, share in result.by_turns.items() if turns > 1)
    shares = [result.by_kind["win"], result.by_kind["defend"], *longer]
    cells = [name, level, f"{result.solved:.1%}", *(f"{share:.0%}" for share in shares)]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    # It takes the last legal action, so it plays every jump out, which takes the most calls.
    policy = players.Policy(lambda batch: 293 - batch.action_masks[:, ::-1].argmax(axis=1))
    times = side_by_side({"score": lambda: seconds(lambda: tactics.score(policy, SUITE))})
    target("seconds to load the suite and score a Policy", times["score"], at_most=1)
    solved = {}
    for level in range(1, 26):
        result = tactics.score(player := players.parse(f"level:{level}"), SUITE, progress=False)
        row(f"`{player}`", str(level), result)
        solved[level] = result.solved
    target("the share that Greedy solves", solved[10], at_most=0.35)
    behind = sum(solved[level] <= solved[level - 4] for level in [*range(5, 18), *range(22, 26)])
    target("rungs that are no better than the one four below", behind, at_most=0)


if __name__ == "__main__":
    for text in (f"{path}:simulations={count}" for path in sys.argv[1:] for count in (0, 64)):
        rating = pb.rate(text, games=400, progress=False)
        level = f"{rating.level:.1f} ± {(rating.level_high - rating.level_low) / 2:.1f}"
        row(text, level, tactics.score(text, SUITE, progress=False))
