"""What the page of a notebook's board is sent. Only "svg" and "curve" are markup."""

from typing import Any

from phutball._drawing.boards import draw, draw_turn, names
from phutball._drawing.curve import TITLE, Curve
from phutball._drawing.scene import WOOD, Choice
from phutball._drawing.shapes import Box
from phutball._drawing.svg import document, to_svg
from phutball._native import Move
from phutball._play import jump, prompts
from phutball._play.browser import PLAYERS_OWN, RESULTS, Browser
from phutball._play.clicks import View
from phutball._play.exercises import Attempt, losers_turns
from phutball._play.replay import Replay
from phutball._play.session import Session
from phutball._play.shelf import Entry, Shelf
from phutball._support.text import counted, percent, printable, shortened
from phutball.game import Game, game_of, status_of
from phutball.reviews import Commentary, Review, ReviewedTurn, own_comments
from phutball.tactics import Proof

_CURVE_SIZE = 680, 90
_WORTH_DRAWING = 0.1
"""The loss from which the better move is drawn."""


def of_play(shelf: Shelf, view: View) -> dict[str, Any]:
    shared = {
        "number": view.number,
        "busy": view.is_busy,
        "buttons": view.buttons,
        "games": [_listed(entry) for entry in shelf.entries],
        "chosen": shelf.current.key,
        "keeps": type(shelf.session) is Session,
    }
    return (of_replay(view.replay) if view.replay else _of_game(shelf.session, view)) | shared


def _of_game(session: Session, view: View) -> dict[str, Any]:
    game, path = session.game, view.jump
    if path:
        scene = draw(path[0], path[-1], [own.ball for own in path] if path[1:] else [], None)
    else:
        scene = draw_turn(game, len(game.moves), None)
    if view.hint:
        scene.choices([Choice.advised(view.hint)])
    for point, ending in view.rings.items():
        if ending is jump.Ending.OWN_GOAL:
            scene.cross(point)
        else:
            scene.ring(point, is_last=ending is not None and not view.hint)
    if path and jump.stop(path[-1]) is jump.Ending.OWN_GOAL:
        scene.cross(path[-1].ball)
    scene.targets(view.offered)
    is_judged = isinstance(session, Attempt) and session.is_judged
    return {
        "mode": "play",
        "svg": to_svg(scene),
        "ball": scene.position.ball,
        "heading": prompts.heading(session),
        "status": prompts.status(session),
        "side": "" if is_judged else str(game.winner or game.position.turn),
        "message": view.message,
        "turn": len(game.moves),
        "record": _record(game),
    }


def _listed(entry: Entry) -> dict[str, Any]:
    """`about` describes it to another board, if it is worth keeping."""
    session = entry.session
    game = session.furthest
    state = f"{counted(len(game.moves), 'move')}, {status_of(game)}"
    rival = f" against {shortened(str(session.opponent), 30)}" if session.opponent else ""
    words = prompts.verdict(session) if isinstance(session, Attempt) else state
    return {
        "key": entry.key,
        "label": f"{entry.title}: {words}",
        "about": f"{game.position.rules}{rival}, {state}" if session.is_worth_keeping else None,
        "record": _record(game),
    }


def _record(game: Game) -> str:
    """Tags or comments that no record can hold must not cost the moves."""
    try:
        return game.text
    except (TypeError, ValueError):
        return game_of(game.positions[0], game.moves).text


def of_replay(replay: Replay) -> dict[str, Any]:
    game, turn, row, report = replay.game, replay.turn, replay.row, replay.report
    scene, before = draw_turn(game, turn, None), game.positions[max(turn - 1, 0)]
    mover, winner = before.turn, game.winner if turn == len(game.moves) else None
    status = f"After {mover.title()}'s move" if turn else f"{mover.title()} moves first"
    lines = [f"Turn {turn} of {len(game.moves)}: {game.moves[turn - 1]}" if turn else "The start"]
    if report and row:
        if row.best != row.move and (row.note or row.loss >= _WORTH_DRAWING):
            scene, winner = draw(before, before, (), None), None
            scene.choices([Choice.advised(row.best), Choice.doubted(row.move)])
            status = f"Before {mover.title()}'s move"
            lines = [f"Turn {turn} of {len(game.moves)}: {_contrast(row)}"]
        chances = f"Red's chances are {percent(row.red_chances, row.proved_after)}."
        lines.append(f"{row.note} {Commentary(report).swing(turn) if row.blunder else chances}")
    is_busy = replay.progress is not None
    comment = str((own_comments(game) if report else game.comments).get(turn, ""))
    return {
        "mode": "replay",
        "busy": is_busy,
        "svg": to_svg(scene),
        "heading": names(game),
        "summary": Commentary(report).summary if report else "",
        "status": scene.status if winner else status,
        "side": str(winner or mover),
        "message": f"Reviewing... {replay.progress}%"
        if is_busy
        else "\n".join(map(str.strip, lines)),
        "comment": "\n".join(map(printable, comment.splitlines())),
        "buttons": {name: is_on and not is_busy for name, is_on in replay.buttons.items()},
        "turn": turn,
        "turns": len(game.moves),
        "record": _record(game),
    }


def _contrast(row: ReviewedTurn) -> str:
    def worded(move: Move) -> str:
        if not move.is_jump:
            return f"a man on {move}"
        return f"the jump {move}" if move.points else "a stop"

    return (
        f"{row.side.title()} played {worded(row.move)} (green\u00a0?). "
        f"Better was {worded(row.best)} (purple\u00a0!)."
    )


def of_browser(browser: Browser) -> dict[str, Any]:
    view, has_player = of_replay(browser.replay), browser.player is not None
    results = {
        name: words for name, words in RESULTS.items() if has_player or name not in PLAYERS_OWN
    }
    view["buttons"] |= {name: is_on and not view["busy"] for name, is_on in browser.buttons.items()}
    view["browser"] = {
        "players": [["", "of all players"]]
        + [
            [str(number), f"of {shortened(name, 60)}"]
            for number, name in enumerate(browser.players)
        ],
        "player": "" if browser.player is None else str(browser.players.index(browser.player)),
        "results": [["", "with any result"], *map(list, results.items())],
        "result": browser.result or "",
        "place": browser.place + 1 if len(browser.fitting) else 0,
        "count": len(browser.fitting),
    }
    if browser.index is None:
        return view | {"status": "No game fits", "side": "", "message": "Choose other games above."}
    return view | {"heading": [*view["heading"], f"It is game [{browser.index}] of the dataset."]}


def of_proof(proof: Proof, replay: Replay) -> dict[str, Any]:
    view = of_replay(replay)
    del view["buttons"]["review"]
    view["buttons"]["defend"] = bool(losers_turns(proof))
    return view | {"heading": [f"Proved: {proof}.", "This is the main line."]}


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
