"""What the benchmarks share: timing side by side, fresh processes, and the report's lines."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

# Once glibc has freed one large block, it keeps freed memory. Otherwise the copies that calls are
# compared with could be slowed by page faults, which would flatter the calls.
bytes(30 << 20)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def side_by_side(works: Mapping[str, Callable[[], float]], rounds: int = 7) -> dict[str, float]:
    """The median of what each work returns. They take turns, so that noise falls on all alike."""
    results: dict[str, list[float]] = {name: [] for name in works}
    for round_ in range(rounds + 1):
        for name, work in works.items():
            result = work()
            if round_:  # The first round warms up.
                results[name].append(result)
    return {name: statistics.median(values) for name, values in results.items()}


def peak_megabytes(code: str) -> float:
    """The most memory that a fresh Python holds while it runs `code`. Linux only."""
    peak = "print(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"
    output = subprocess.check_output([sys.executable, "-c", f"{code}\n{peak}"], text=True)
    return int(output.split()[-1]) / 1024


def report(what: str, figure: str) -> None:
    print(f"  {what:<58} {figure}", flush=True)


def target(
    what: str, value: float, *, at_most: float | None = None, at_least: float | None = None
) -> None:
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    bounds = {"at least": at_least, "at most": at_most}
    goal = ", ".join(f"{word} {bound}" for word, bound in bounds.items() if bound is not None)
    report(what, f"{value:.2f}  ({goal}: {'met' if met else 'MISSED'})")
