"""Forced wins, and the finding, checking and playing of proofs."""

import functools
import random
import statistics
import time

import phutball as pb
from phutball import players, tactics
from timing import peak_megabytes, report, seconds, side_by_side, target


def forced_wins() -> None:
    games = pb.selfplay(games=60, player="level:15", opening=4, max_turns=200)
    played = [position for game in games for position in game.positions[:-1]]
    times, undecided = [], 0
    for position in random.Random(0).sample(played, 1000):
        try:
            times.append(1e3 * seconds(functools.partial(tactics.forced_win, position, turns=3)))
        except pb.BudgetError:
            undecided += 1
    target("forced_win(turns=3), undecided of 1,000", undecided, at_most=0)
    target("its median, ms", statistics.median(times), at_most=10)
    report("its longest", f"{max(times):.0f} ms")
    for turns, count in ((2, 1000), (3, 500), (4, 100), (5, 10)):
        took = seconds(functools.partial(tactics.puzzles, "forced", turns=turns, count=count))
        report(f"a puzzle of {turns} turns, on all cores", f"{1e3 * took / count:.1f} ms")


def solving(board: str, *, rounds: int, at_most: float | None = None) -> None:
    solve = functools.partial(tactics.solve, board, seconds=600, progress=False)
    proof = solve(threads=1)
    works = {
        "one": lambda: seconds(lambda: solve(threads=1)),
        "all": lambda: seconds(solve),
        "check": lambda: seconds(proof.check),
    }
    took = side_by_side(works, rounds)
    what, milliseconds = f"ms to solve {board} on one core", 1e3 * took["one"]
    if at_most:
        target(what, milliseconds, at_most=at_most)
    else:
        report(what, f"{milliseconds:.0f}")
    report("time on all cores, over that", f"{took['all'] / took['one']:.2f}")
    target("time to check it, over that", took["check"] / took["one"], at_most=1)


def playing() -> None:
    proof = tactics.solve("11x11", threads=1)
    # Without noise, the engine would play the same few games.
    for opponent in ("engine", "engine:nodes=2000,noise=0.1", "greedy", "random"):
        games = pb.selfplay(
            games=1000, red=players.Function(proof.choose), blue=opponent, rules="11x11"
        )
        won = sum(game.winner == "red" and len(game.moves) <= 2 * proof.turns for game in games)
        target(f"games won in time against {opponent}", won, at_least=1000)
        report("distinct games", str(len({tuple(game.moves) for game in games})))


def limits() -> None:
    solve = "try: pb.tactics.solve('15x13', seconds=600, max_megabytes={})\n"
    code = f"import phutball as pb\n{solve}except pb.BudgetError: pass"
    more = peak_megabytes(code.format(300)) - peak_megabytes("import phutball")
    report("memory taken on all cores with max_megabytes=300", f"{more:.0f} MB")
    began = time.perf_counter()
    try:
        tactics.solve("19x15", seconds=10, progress=False)
    except pb.BudgetError:
        report("time taken with seconds=10", f"{time.perf_counter() - began:.2f} s")


def main() -> None:
    forced_wins()
    solving("9x9", rounds=7, at_most=1000)
    solving("11x11", rounds=7, at_most=3000)
    solving("13x11", rounds=1)
    playing()
    limits()
