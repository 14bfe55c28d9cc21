"""The manual's tables of solved boards. One thread finds the same proof on every machine."""

import time

import phutball as pb
from phutball import tactics

BOARDS = ["5x5", "7x5", "7x7", "9x7", "9x9", "11x9", "11x11", "13x7", "13x9", "13x11", "13x13"]
HANDICAPS = [f"g{row}" for row in range(12, 1, -1) if row != 7]
SECONDS = 60


def cells(start: str) -> str:
    began = time.perf_counter()
    try:
        proof = tactics.solve(start, seconds=SECONDS, max_megabytes=4000, threads=1)
    except pb.BudgetError:
        return "open | | | |"
    took = time.perf_counter() - began
    proof.check()
    first = proof.line[0] if proof.winner == proof.position.turn else "any"
    seconds = f"{took:.1f}" if took < 10 else f"{took:.0f}"
    return f"{proof.winner.title()} | {first} | {proof.turns} | {proof.size:,} | {seconds}"


def main() -> None:
    for board in BOARDS:
        print(f"| {board} | {cells(board)} | {cells(f'{board},must-continue')} |", flush=True)
    for ball in HANDICAPS:
        both = (cells(f"{BOARDS[-1]}{option} red {ball}") for option in ("", ",must-continue"))
        print(f"| {ball} | {' | '.join(both)} |", flush=True)
