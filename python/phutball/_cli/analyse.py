"""`phutball analyse`."""

import json

import click

from phutball import BudgetError, Position, _native, players
from phutball._cli import options, sources

_THREAT_NODES = 5_000_000


@click.command()
@click.argument("source", metavar="POSITION_OR_FILE")
@options.rules
@click.option("--seconds", type=float, help="How long to think.  [default: 1]")
@click.option("--depth", type=int, help="How many turns to look ahead.")
@click.option("--nodes", type=int, help="How many positions to search.")
@options.as_json
def analyse(
    source: str,
    rules: str | None,
    seconds: float | None,
    depth: int | None,
    nodes: int | None,
    as_json: bool,
) -> None:
    """Find the best move in a position, such as "red ball h10 men h11 g9".

    A file may hold a position, a diagram or a game record; "-" is standard input.
    """
    if seconds is None and depth is None and nodes is None:
        seconds = 1
    engine = players.AlphaBeta(seconds=seconds, depth=depth, nodes=nodes)
    position = sources.read(source, rules).position
    if position.winner:
        over = {"position": position.text, "winner": position.winner}
        click.echo(json.dumps(over) if as_json else position)
        return
    found = engine.analyse(position)
    result = {
        "position": position.text,
        "move": str(found.move),
        "score": found.score,
        "line": [str(move) for move in found.line],
        "depth": found.depth,
        "nodes": found.nodes,
        "threat": _threat(position),
    }
    if as_json:
        click.echo(json.dumps(result))
        return
    click.echo(f"{position}\n")
    click.echo(f"best move  {found.move}")
    click.echo(f"score      {_score_words(found.score, position)}")
    click.echo(f"line       {' '.join(map(str, found.line))}")
    click.echo(f"threat     {result['threat'] or 'none'}")
    click.echo(f"searched   depth {found.depth}, {found.nodes:,} nodes")


def _threat(position: Position) -> str | None:
    """The jump that the opponent would win with, were it their turn."""
    try:
        threat = _native.threat(position, _THREAT_NODES)
    except BudgetError:
        return "undecided"
    return None if threat is None else str(threat)


def _score_words(score: float, position: Position) -> str:
    turns = _native.Score(score).turns_to_end
    if turns is None:
        return f"{score:+.1f} rows for {position.turn}"
    when = "at once" if turns == 1 else f"in {turns} turns, both sides' counted"
    return f"{position.turn} {'wins' if score > 0 else 'loses'} {when}"
