"""What the page of a notebook's board is sent. Only "svg" and "curve" are markup."""

from typing import Any

from phutball._drawing.boards import draw, draw_turn, names
from phutball._drawing.curve import TITLE, Curve
from phutball._drawing.scene import WOOD, Choice
from phutball._drawing.shapes import Box
from phutball._drawing.svg import document, to_svg
from phutball._play import prompts
from phutball._play.clicks import View
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball._support.text import percent, printable
from phutball.game import Game
from phutball.reviews import Commentary, Review, own_comments

_CURVE_SIZE = 680, 100
_WORTH_DRAWING = 0.1
"""The loss from which the better move is drawn."""


def of_play(session: Session, view: View) -> dict[str, Any]:
    game, jump = session.game, view.jump
    if view.replay:
        return of_replay(view.replay) | {"number": view.number, "buttons": view.buttons}
    if jump:
        scene = draw(jump[0], jump[-1], [own.ball for own in jump] if jump[1:] else [], None)
    else:
        scene = draw_turn(game, len(game.moves), None)
    scene.marks(view.rings)
    if view.hint:
        scene.choices([Choice.advised(view.hint)])
    scene.targets(view.offered)
    return {
        "mode": "play",
        "number": view.number,
        "busy": view.is_busy,
        "svg": to_svg(scene),
        "ball": scene.position.ball,
        "heading": prompts.identity(session),
        "status": prompts.status(session),
        "side": str(game.winner or game.position.turn),
        "message": view.message,
        "buttons": view.buttons,
        "turn": len(game.moves),
    }


def of_replay(replay: Replay) -> dict[str, Any]:
    game, turn, row = replay.game, replay.turn, replay.row
    scene, mover = draw_turn(game, turn, None), game.positions[max(turn - 1, 0)]
    lines = [f"Turn {turn} of {len(game.moves)}: {game.moves[turn - 1]}" if turn else "The start"]
    if replay.report and row:
        is_better = row.best != row.move and bool(row.note or row.loss >= _WORTH_DRAWING)
        if is_better:
            scene = draw(mover, mover, (), None)
            scene.choices([Choice.advised(row.best), Choice.doubted(row.move)])
        chances = f"Red's chances are {percent(row.red_chances, row.proved_after)}."
        better = f"Better was {row.best}. " * (is_better and not row.note)
        lines.append(Commentary(replay.report).advice(turn) if row.note else better + chances)
    elif replay.report:
        lines = [Commentary(replay.report).summary]
    comments = own_comments(game) if replay.report else game.comments
    lines += map(printable, str(comments.get(turn, "")).splitlines())
    winner = game.winner if turn == len(game.moves) else None
    status = f"After {mover.turn.title()}'s move" if turn else f"{mover.turn.title()} moves first"
    return {
        "mode": "replay",
        "svg": to_svg(scene),
        "heading": ", ".join(names(game)),
        "status": scene.status if winner else status,
        "side": str(winner or mover.turn),
        "message": "\n".join(lines),
        "buttons": replay.buttons,
        "turn": turn,
        "turns": len(game.moves),
    }


def sheet(game: Game, report: Review | None) -> dict[str, Any]:
    """What stays the same from turn to turn, and so is not sent again."""
    blunders = {row.turn for row in report.blunders} if report else set()
    return {
        "moves": [f"{mv}{' ??' * (turn in blunders)}" for turn, mv in enumerate(game.moves, 1)],
        "first": str(game.positions[0].turn),
        "cols": game.position.rules.cols,
        "rules": prompts.rules(game.position.rules),
        **(_curve(report) if report else {"curve": ""}),
    }


def _curve(report: Review) -> dict[str, Any]:
    """With the shares of its width at which the game begins and ends."""
    curve, width = Curve(Commentary(report).course, *_CURVE_SIZE), _CURVE_SIZE[0]
    shapes = [Box((0, 0), _CURVE_SIZE, WOOD, 8), *curve.shapes()]
    return {
        "curve": document(*_CURVE_SIZE, TITLE, shapes),
        "span": [curve.left / width, (curve.left + curve.width) / width],
    }
