"""`phutball selfplay`."""

import time
from typing import Any

import click

import phutball
from phutball._cli import options, streams
from phutball._cli.imported import read_players
from phutball._cli.summary import print_summary, stored


@click.command()
@click.option("--games", type=int, required=True, help="How many games the folder should hold.")
@click.option("--out", metavar="DIR", required=True, help="A new folder, or one to resume.")
@click.option("--player", default="greedy", help="Plays both sides.")
@click.option("--red", help="Another player for Red.")
@click.option("--blue", help="Another player for Blue.")
@click.option("--resign", type=float, help="With 0.95, a side resigns at a value of -0.95.")
@options.job(opening=0)
def selfplay(dask: str | None, as_json: bool, **arguments: Any) -> None:
    """Play games in bulk into a folder of Parquet files.

    Running the same command again plays only what is missing. A player may be your own, as in
    ck.onnx, bots.py:mine or package.module:mine.
    """
    play = phutball.selfplay  # It loads pyarrow, which is no part of the rate.
    sides = [side for side in ("player", "red", "blue") if arguments[side] is not None]
    with streams.results_only(), options.executor(dask) as executor:
        arguments |= zip(sides, read_players(arguments[side] for side in sides), strict=True)
        began = time.perf_counter()
        data = play(executor=executor, **arguments)
        timing = stored(data).counts | {"seconds": time.perf_counter() - began}
    print_summary(data, timing, as_json=as_json)
