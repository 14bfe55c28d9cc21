"""The yardsticks' ratings on each board. It rewrites their rows in the file that `rate` reads.

The games are kept in runs/ladder, so a run that was stopped goes on where it was.
"""

import itertools
import json
from pathlib import Path

import phutball as pb
from timing import target

ROOT = Path(__file__).parents[1]
BOARDS = ["19x15", "13x11", "9x7"]
FILE = ROOT / "python" / "phutball" / "players" / "ladder.json"
YARDSTICKS = 17
RUNGS = ["random", *(f"level:{level + 1}" for level in range(YARDSTICKS))]


def meet(board: str, higher: int, lower: int) -> pb.Match:
    return pb.match(
        RUNGS[higher],
        RUNGS[lower],
        games=4000 if higher < 15 else 1000,
        rules=board,
        seed=100 * higher + lower,
        out=ROOT / "runs" / "ladder" / board / f"{higher}-{lower}",
        progress=False,
    )


def rungs_on(board: str) -> list[dict[str, int]]:
    matches = {
        (higher, lower): meet(board, higher, lower)
        for lower, higher in itertools.combinations(range(len(RUNGS)), 2)
        if higher - lower <= 2
    }
    if board == BOARDS[0]:
        for level in range(2, len(RUNGS)):
            result = matches[level, level - 1]
            share = result.wins / len(result.data)
            target(f"{result.new} against {result.old}", share, at_least=0.65, at_most=0.9)
    standings = pb.ratings(*matches.values())
    print(f"{board}\n{standings}", flush=True)
    if [row.name for row in standings] != RUNGS[::-1]:
        raise SystemExit(f"the rungs are out of order on {board}, so a rating would give no level")
    return [
        {"level": level, "elo": round(row.elo), "low": round(row.low), "high": round(row.high)}
        for level, row in enumerate(reversed(standings))
        if level
    ]


def published() -> dict[str, list[dict[str, int]]]:
    return json.loads(FILE.read_text("utf-8"))


def publish(board: str, rungs: list[dict[str, int]]) -> None:
    tables = (
        f'"{name}": [\n' + ",\n".join(f"  {json.dumps(rung)}" for rung in table) + "\n]"
        for name, table in (published() | {board: rungs}).items()
    )
    FILE.write_text("{\n" + ",\n".join(tables) + "\n}\n", "utf-8")


def main() -> None:
    for board in BOARDS:
        publish(board, rungs_on(board) + published()[board][YARDSTICKS:])
