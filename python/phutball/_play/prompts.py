"""What the board says to the person who plays on it."""

import traceback

from phutball import _native
from phutball._native import Move, Position, Rules
from phutball._play.session import Session
from phutball._support.text import printable
from phutball.game import status_of

_GO_ON = "Press Go on to ask it again."
_LONGEST_ERROR = 200


def identity(session: Session) -> str:
    if session.opponent is None:
        return "Red scores at the top, and Blue at the bottom."
    end = "top" if session.side == "red" else "bottom"
    rival = printable(session.game.tags.get(session.opponent_tag, str(session.opponent)))
    return f"You are {session.side.title()}, and score at the {end}. Your opponent is {rival}."


def status(session: Session) -> str:
    is_yours = session.opponent is not None and not (session.opponent_to_move or session.is_over)
    return "Your turn" if is_yours else status_of(session.game).capitalize()


def rules(rules: Rules) -> list[str]:
    stopping = "must go on while it can" if rules.must_continue else "may stop after any hop"
    return [
        "In a turn, place a man on a free point or jump the ball. Men belong to nobody.",
        "The ball hops in a straight line over the men next to it, to the first free point, and "
        f"those men leave. A jump may have many hops, and {stopping}.",
        f"Red wins when a turn ends with the ball on or behind row {rules.rows}, and Blue when it "
        "ends on or behind row 1. Own goals count.",
    ]


def between_turns(session: Session) -> str:
    game = session.game
    if session.is_over:
        return "Review shows where the game was won and lost." if game.moves else ""
    if session.opponent_to_move:
        return "Press Go on, or click the board, to let your opponent move."
    last = ""
    if session.opponent is not None and game.moves:
        last = f"{session.opponent_tag} played {game.moves[-1]}. "
    if _native.landings(game.position):
        return f"{last}Click a point to place a man, or the ball to jump over the men next to it."
    return f"{last}Click a point to place a man. A jump needs a man next to the ball."


def in_jump(position: Position) -> str:
    if not position.is_jumping:
        return "Click a ringed point to hop, or the ball to cancel."
    if not _native.may_stop(position):
        return "The jump must go on while it can. Click a ringed point."
    if (winner := position.play("stop").winner) == position.turn:
        return "Stopping here wins. Click the ball, or press Stop here."
    if winner:
        return "Stopping here would be an own goal. Click a ringed point to hop on."
    return "Click a ringed point to hop on, or the ball to stop."


def hint(move: Move) -> str:
    if not move.is_jump:
        return f"Hint: {move}. Click it to place a man there."
    if not move.points:
        return "Hint: stop. Click the ball, or press Stop here."
    return f"Hint: {move}. Click {move.points[1]} to follow it."


def refusal(error: ValueError) -> str:
    words = printable(str(error))
    return f"{words[:1].upper()}{words[1:]}."


def interruption(session: Session) -> str:
    return (
        f"Your opponent was interrupted. {_GO_ON}" if session.opponent_to_move else "Interrupted."
    )


def failure(error: BaseException) -> str:
    """Of the opponent, with the place in the user's code if it was there."""
    words = f"{type(error).__name__}: {printable(str(error)[:_LONGEST_ERROR])}".rstrip(": .")
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    is_ours = frame.f_globals.get("__name__", "").startswith("phutball.")
    place = "" if is_ours else f" (in {printable(frame.f_code.co_name)}, line {line})"
    return f"Your opponent failed with {words}{place}. {_GO_ON}"
