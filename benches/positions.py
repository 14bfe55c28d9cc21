"""`Positions`, the jump planes and afterstates, beside a Python loop or a copy of their arrays."""

import collections
from collections.abc import Callable

import numpy as np
import phutball as pb
from timing import report, seconds, side_by_side, target

COUNT = 10_000


def positions_of(player: str) -> pb.Positions:
    """A sample of those between turns, from whole games."""
    games = pb.selfplay(games=500, player=player, opening=4, progress=False)
    many = pb.Positions(position for game in games for position in game.positions[:-1])
    return many[np.random.default_rng(0).choice(len(many), COUNT, replace=False)]


def timed(work: Callable[[], object], repeats: int = 20) -> Callable[[], float]:
    """Each result is held until the next is made, as a caller would."""
    return lambda: seconds(lambda: collections.deque((work() for _ in range(repeats)), 1)) / repeats


def jumps(many: pb.Positions) -> None:
    each, found = list(many), many.jumps(threads=1)
    counts = [min(sum(1 for _ in position.jumps(distinct=True)), 64) for position in each]
    assert np.bincount(found.owners, minlength=COUNT).tolist() == counts
    # The cap would flatter the batch, so the few positions that reach it are left out of both.
    many = many[found.complete]
    each = list(many)

    def loop() -> None:
        for position in each:
            list(position.jumps(distinct=True))

    works = {f"{threads}": timed(lambda n=threads: many.jumps(threads=n)) for threads in (1, 2)}
    times = side_by_side(works | {"loop": timed(loop, 3)})
    report(
        f"jumps of {len(many):,} positions ({len(many.jumps()):,})", f"{times['1'] * 1e3:.2f} ms"
    )
    target("times a Python loop", times["loop"] / times["1"], at_least=5)
    report("two threads / one", f"{times['1'] / times['2']:.2f}")


def step(many: pb.Positions) -> None:
    masks = many.action_masks()
    actions = (np.random.default_rng(0).random(masks.shape) * masks).argmax(axis=1)

    def advance() -> tuple[np.ndarray, np.ndarray]:
        after = many.step(actions, threads=1)
        return after.observations(threads=1), after.action_masks(threads=1)

    arrays = advance()
    times = side_by_side(
        {"ours": timed(advance), "copy": timed(lambda: [a.copy() for a in arrays])}
    )
    report(f"step, observations and masks of {len(many):,}", f"{times['ours'] * 1e3:.2f} ms")
    target("that / copy", times["ours"] / times["copy"], at_most=3)


def planes_over_copy(many: pb.Positions, source: str) -> float:
    array = many.observations(features="jumps")
    ours = timed(lambda: many.observations(features="jumps", threads=1), 5)
    times = side_by_side({"ours": ours, "copy": timed(array.copy, 5)})
    figure = f"{times['ours'] / len(many) * 1e6:.2f} us, {array[:, -1, 0, 0].mean():.1%} capped"
    report(f"an observation with jump planes, {source}", figure)
    return times["ours"] / times["copy"]


def afterstates(many: pb.Positions) -> None:
    each = list(many[:500])
    array = each[0].afterstates(max_jumps=64).observations
    rows = sum(len(position.afterstates(max_jumps=64).moves) for position in each)

    def ours() -> None:
        for position in each:
            _found = position.afterstates(max_jumps=64)

    times = side_by_side({"ours": timed(ours, 3), "copy": timed(array.copy, 1500)})
    report("afterstates", f"{times['ours'] / len(each) * 1e6:.1f} us")
    target("that / copy", times["ours"] / (times["copy"] * rows / len(array)), at_most=4)


def main() -> None:
    many, crowded = positions_of("level:13"), positions_of("random")
    jumps(many)
    for count in (COUNT, 1024):
        step(many[:count])
    for count in (COUNT, 1024):
        ratio = planes_over_copy(many[:count], f"{count:,} of level 13")
        target("that / copy", ratio, at_most=5)
    report("that / copy", f"{planes_over_copy(crowded, 'random games'):.1f}")
    afterstates(many)
