"""Showing and browsing a dataset of a million games."""

import random
import statistics
import tempfile

import phutball as pb
from timing import report, seconds, side_by_side, target

GAMES = 1_000_000


def browse(data: pb.Dataset) -> None:
    times = side_by_side(
        {
            "show": lambda: seconds(data._repr_html_),
            "open": lambda: seconds(lambda: pb.display.replay(data)),
            "read": lambda: seconds(data.table),
        },
        rounds=3,
    )
    target("seconds to show it", times["show"], at_most=1)
    report("that over the time of table()", f"{times['show'] / times['read']:.2f}")
    report("seconds to open its browser", f"{times['open']:.2f}")
    board = pb.display.replay(data)
    places = random.Random(0).sample(range(1, len(data)), 100)
    steps = [seconds(lambda place=place: board._receive({"place": place})) for place in places]
    assert board.game == data[places[-1] - 1]
    report("median seconds to go to another game", f"{statistics.median(steps):.3f}")
    target("the most, of 100", max(steps), at_most=0.2)
    narrowing = seconds(lambda: board._receive({"player": "0", "result": "lost"}))
    assert 0 < board.view["browser"]["count"] <= len(data)
    target("seconds to narrow it to a player's losses", narrowing, at_most=0.2)


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        pb.selfplay(out, games=GAMES, red="greedy", blue="level:9", progress=False)
        browse(pb.Dataset(out))
