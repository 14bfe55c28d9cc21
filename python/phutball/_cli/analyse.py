"""`phutball analyse`."""

import dataclasses
from typing import Any

import click

from phutball import BudgetError, Move, Position, _native, players
from phutball._cli import options, sources
from phutball._cli.imported import Imported, read_players
from phutball._cli.report import print_report
from phutball._support.tables import Facts
from phutball._support.text import percent
from phutball.players.kinds import traits

_THREAT_NODES = 5_000_000
_LIMITS = ("seconds", "depth", "nodes")


@click.command()
@click.argument("source", metavar="POSITION_OR_FILE")
@options.rules
@click.option("--seconds", type=float, help="How long to think.  [default: 1]")
@click.option("--depth", type=int, help="How many turns to look ahead.")
@click.option("--nodes", type=int, help="How many positions to search.")
@click.option("--top", default=1, help="How many of the best moves to show.")
@click.option("--player", default="engine", help="Whom to ask, such as engine:threads=4.")
@options.as_json
def analyse(
    source: str, rules: str | None, top: int, player: str, as_json: bool, **limits: float | None
) -> None:
    """Find the best move in a position, such as "red ball h10 men h11 g9".

    A file may hold a position, a diagram or a game record; "-" is standard input.
    """
    analyst = _analyst(player, limits)
    if top != 1 and not traits(analyst).rank:
        raise click.UsageError(f"only the learned engine can show --top moves, and not {player}")
    (game,) = sources.read(source, rules, players=[analyst])
    position = game.position
    if position.winner:
        advice = [("why", "phutball review shows where the game was lost")] * bool(game.moves)
        print_report(game, {"winner": position.winner}, advice, as_json=as_json)
        return
    found = _ask(analyst, position, top) | {"threat": _threat(position)}
    print_report(game, found, _rows(found, position), as_json=as_json)


def _analyst(text: str, limits: dict[str, Any]) -> players.Player:
    """The player, with the limits of the flags in place of its own."""
    given = players.parse(read_players([text])[0])
    player = given.loaded() if isinstance(given, Imported) else given
    has_flags = any(limit is not None for limit in limits.values())
    if not traits(player).analyse:
        if has_flags:
            raise click.UsageError(f"--seconds, --depth and --nodes are for engines, not {text}")
        return given
    if has_flags:
        return dataclasses.replace(player, **limits)
    is_level = text.strip().lower().startswith("level")
    if is_level or any(getattr(player, limit) is not None for limit in _LIMITS):
        return player
    return dataclasses.replace(player, **{**limits, "seconds": 1})


def _ask(player: players.Player, position: Position, top: int) -> dict[str, Any]:
    """What a player cannot tell is None."""
    own = traits(player)
    if own.rank:
        found = own.rank(position, top=top)
        others = [_move(other.line, other.score, other) for other in found.alternatives]
        best = _move(found.line, found.score, found)
        return {**best, "depth": found.depth, "nodes": found.nodes, "alternatives": others}
    if own.analyse:
        guess = own.analyse(position)
        best, depth, nodes = _move(guess.line, guess.score), guess.depth, guess.nodes
    else:
        best, depth, nodes = _move((player.choose(position),), None), None, None
    best["proved"] = position.play(best["move"]).winner == position.turn
    return {**best, "depth": depth, "nodes": nodes, "alternatives": []}


def _move(
    line: tuple[Move, ...], score: float | None, found: players.EngineAnalysis | None = None
) -> dict[str, Any]:
    return {
        "move": str(line[0]),
        "score": score,
        "value": found and round(found.value, 4),
        "proved": found and found.proved,
        "line": [str(move) for move in line],
    }


def _threat(position: Position) -> str | None:
    """The jump that the opponent would win with, were it their turn."""
    try:
        threat = _native.threat(position, _THREAT_NODES)
    except BudgetError:
        return "undecided"
    return None if threat is None else str(threat)


def _rows(result: dict[str, Any], position: Position) -> Facts:
    rows = [("best move", result["move"])]
    if result["score"] is not None:
        rows += [("score", _score_words(result, position)), ("line", " ".join(result["line"]))]
    for place, other in enumerate(result["alternatives"], 2):
        rows.append((f"move {place}", f"{other['move']}: {_score_words(other, position)}"))
        rows.append(("", " ".join(other["line"])))
    rows.append(("threat", result["threat"] or "none"))
    if result["nodes"] is not None:
        rows.append(("searched", f"depth {result['depth']}, {result['nodes']:,} nodes"))
    return rows


def _score_words(found: dict[str, Any], position: Position) -> str:
    score, value, side = found["score"], found["value"], position.turn
    if (turns := _native.turns_to_end(score)) is None:
        if value is None:
            return f"{score:+.1f} rows for {side}"
        return f"{score:+.1f} for {side}, who scores about {percent((1 + value) / 2)} in such games"
    when = "at once" if turns == 1 else f"in {turns} turns, both sides' counted"
    if found["proved"]:
        return f"{side} {'wins' if score > 0 else 'loses'} {when}"
    return f"{side} seems to {'win' if score > 0 else 'lose'} {when}; this is not proved"
