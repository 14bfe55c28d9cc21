"""`phutball solve`."""

from typing import Any

import click

from phutball import BudgetError, Position, _native
from phutball._cli import options, sources
from phutball._cli.report import print_report
from phutball._support import networks
from phutball._support.tables import Facts
from phutball._support.text import counted
from phutball.tactics import proofs


@click.command()
@click.argument("source", metavar="POSITION_OR_FILE")
@options.rules
@click.option("--turns", type=int, help="Decide whether the mover wins in so many of their own.")
@click.option("--seconds", type=float, help=f"How long to try.  [default: {proofs.SECONDS}]")
@click.option("--max-nodes", type=int, help="How many nodes to search at most.")
@click.option("--max-megabytes", default=proofs.MEGABYTES, help="The memory for a proof.")
@click.option("--checkpoint", type=options.FILE, help="Keep the search here, and go on from it.")
@options.threads
@options.progress
@options.as_json
def solve(source: str, rules: str | None, turns: int | None, as_json: bool, **limits: Any) -> None:
    """Prove who wins a position, such as "11x11" or "red ball h16 men j17", and check the proof.

    A file may hold a position, a diagram or a game record; "-" is standard input. If nothing is
    proved in time, the command fails.
    """
    if turns is not None and limits["checkpoint"]:
        raise click.UsageError("a search with --turns keeps no --checkpoint; leave one of them out")
    (game,) = sources.read(source, rules)
    position = game.position
    if position.winner:
        print_report(game, {"winner": position.winner}, [], as_json=as_json)
        return
    if turns is None:
        found, rows = _prove(position, limits)
    else:
        found, rows = _decide(position, turns, limits["seconds"], limits["max_nodes"])
    print_report(game, found, rows, as_json=as_json)


_Result = tuple[dict[str, Any], Facts]
"""What to print for a script, and for a person."""


def _prove(position: Position, limits: dict[str, Any]) -> _Result:
    proof = proofs.solve(position, **limits)
    proof.check()
    line = [str(move) for move in proof.line]
    move = line[0] if proof.winner == position.turn else None
    found = {"winner": proof.winner, "turns": proof.turns, "move": move, "line": line}
    return found | {"size": proof.size}, [
        ("proved", str(proof)),
        *([("move", move)] if move else []),
        ("main line", " ".join(line)),
        ("proof", f"{counted(proof.size, 'pattern')}, checked"),
    ]


def _decide(position: Position, turns: int, seconds: float | None, nodes: int | None) -> _Result:
    seconds = proofs.time_limit(seconds, nodes)
    side = position.turn
    try:
        win = _native.forced_win(networks.shipped().core, position, turns, nodes, seconds)
    except BudgetError:
        raise BudgetError(
            f"it is still undecided whether {side} can win {proofs.within(turns)}; "
            "allow more --seconds or --max-nodes, or ask for fewer --turns"
        ) from None
    if win is None:
        verdict = f"{side} cannot force a win {proofs.within(turns)}"
        return {"winner": None, "turns": None, "move": None}, [("proved", verdict)]
    first, turns = win
    verdict = f"{side} wins {proofs.within(turns)}{', and no sooner' * (turns > 1)}"
    found = {"winner": side, "turns": turns, "move": str(first)}
    return found, [("proved", verdict), ("move", str(first))]
