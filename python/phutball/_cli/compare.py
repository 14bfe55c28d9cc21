"""`phutball match` and `phutball rate`."""

import json
from typing import Any

import click

import phutball
from phutball._cli import options, streams
from phutball._cli.imported import read_players
from phutball._cli.summary import stored


def _two_numbers(_: object, __: object, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        elo0, elo1 = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise click.BadParameter(f"give two numbers, as in 0,30, not {text!r}") from None
    return elo0, elo1


def _print(result: "phutball.Match | phutball.Rating", *, as_json: bool) -> None:
    figures = {name: value for name, value in vars(result).items() if name != "data"}
    figures |= {"games": len(result.data), **stored(result.data).counts}
    click.echo(json.dumps(figures) if as_json else result)


@click.command()
@click.argument("new")
@click.argument("old")
@click.option(
    "--games", type=int, help="An even number.  [default: 200; with --sprt, a cap of 100000]"
)
@click.option(
    "--sprt",
    metavar="ELO0,ELO1",
    callback=_two_numbers,
    help="Stop once the games tell a lead of ELO1 from one of ELO0, as in 0,30.",
)
@click.option("--out", metavar="DIR", help="Keep the games in this folder, or resume it.")
@options.job(opening="paired")
def match(new: str, old: str, dask: str | None, as_json: bool, **arguments: Any) -> None:
    """Measure how much better the player NEW is than OLD.

    A player may be your own, as in ck.onnx, bots.py:mine or package.module:mine.
    """
    with streams.results_only(), options.executor(dask) as executor:
        first, second = read_players([new, old])
        result = phutball.match(first, second, executor=executor, **arguments)
    _print(result, as_json=as_json)


@click.command()
@click.argument("player")
@click.option("--games", type=int, help="An even number.  [default: as needed, up to 400]")
@options.job(opening=None)
def rate(player: str, dask: str | None, as_json: bool, **arguments: Any) -> None:
    """Find PLAYER's level on the ladder, and its Elo.

    A player may be your own, as in ck.onnx, bots.py:mine or package.module:mine.
    """
    with streams.results_only(), options.executor(dask) as executor:
        result = phutball.rate(read_players([player])[0], executor=executor, **arguments)
    _print(result, as_json=as_json)
