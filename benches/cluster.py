"""Jobs under stress: kills, Dask workers, and ten times the games."""

import random
import subprocess
import sys
import tempfile
import time
from typing import Any

import phutball as pb
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from timing import peak_megabytes, report, seconds, side_by_side, target

# Explicit addresses keep Dask on this machine.
CLUSTER = {
    "n_workers": 2,
    "threads_per_worker": 1,
    "processes": True,
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": "127.0.0.1:0",
}


def timed(games: int, **options: Any) -> float:
    with tempfile.TemporaryDirectory() as out:
        return seconds(lambda: pb.selfplay(out, games=games, progress=False, **options))


def kills(count: int) -> int:
    """How many jobs end with the wrong games, after a kill at a random moment and a resume."""
    job = {"games": 100_000, "player": "random", "rules": "9x7", "progress": False}
    expected, span = pb.selfplay(**job).table(), timed(100_000, player="random", rules="9x7")
    code = "import sys, phutball as pb; play = pb.selfplay; print(flush=True)\n"
    code += f"play(sys.argv[1], **{job})"
    rng, wrong, killed = random.Random(0), 0, 0
    while killed < count:
        with tempfile.TemporaryDirectory() as out:
            with subprocess.Popen(
                [sys.executable, "-c", code, out], stdout=subprocess.PIPE
            ) as child:
                child.stdout.readline()
                time.sleep(rng.random() * span)
                child.kill()
            killed += pq.read_table(out).num_rows < len(expected)
            wrong += pb.selfplay(out, **job).table() != expected
    return wrong


def memory(address: str, games: int) -> float:
    return peak_megabytes(
        "import tempfile, distributed, phutball as pb\n"
        f"with tempfile.TemporaryDirectory() as out, distributed.Client({address!r}) as client:\n"
        "    executor = client.get_executor(pure=False)\n"
        f"    pb.selfplay(out, games={games}, executor=executor, progress=False)"
    )


def main() -> None:
    target("jobs with wrong games, of 50 killed and resumed", kills(50), at_most=0)
    with LocalCluster(**CLUSTER) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        for player in ("greedy", "random"):
            works = {
                "dask": lambda player=player: timed(200_000, player=player, executor=executor),
                "local": lambda player=player: timed(200_000, player=player, threads=2),
            }
            times = side_by_side(works, rounds=3)
            target(
                f"{player}: two Dask workers / two threads",
                times["local"] / times["dask"],
                at_least=0.85,
            )
        small, large = timed(100_000, executor=executor), timed(1_000_000, executor=executor)
        target("time per game at ten times the games", large / 10 / small, at_most=1.2)
        small, large = (memory(cluster.scheduler_address, games) for games in (100_000, 1_000_000))
        report(
            "the caller's peak memory at 100,000 and 1,000,000 games",
            f"{small:.0f} and {large:.0f} MB",
        )
        target("their ratio", large / small, at_most=1.2)
