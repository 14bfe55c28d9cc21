"""What the board says to the person who plays on it."""

import traceback
from collections.abc import Mapping

from phutball import _native
from phutball._native import Move, Position, Rules
from phutball._play import jump
from phutball._play.exercises import Attempt, Defence
from phutball._play.jump import Ending
from phutball._play.session import Session
from phutball._support.text import printable
from phutball.game import status_of
from phutball.tactics.puzzle import task_of

THINKING = "Thinking..."
_GO_ON = "Press Go on to ask it again."
_LONGEST_ERROR, _MOST_ANSWERS = 200, 5
_ENDINGS = {
    Ending.OWN_GOAL: "would be an own goal",
    Ending.GOAL: "wins",
    Ending.PLAIN: "ends your turn",
}


def heading(session: Session) -> list[str]:
    """Who the person is, and what they must do."""
    rows = session.game.position.rules.rows
    if session.opponent is None and not isinstance(session, Attempt):
        return [f"Red wins by jumping the ball to row {rows} or beyond, and Blue to row 1."]
    goal = f"row {rows}, at the top" if session.side == "red" else "row 1, at the bottom"
    you = f"You are {session.side.title()}. To win, jump the ball to {goal}, or beyond."
    if isinstance(session, Attempt):
        return [you, f"Your task: {task_of(session.puzzle)}."]
    if isinstance(session, Defence):
        return [you, f"Try any defence. It is proved that {session.proof}."]
    rival = printable(str(session.game.tags.get(session.opponent_tag, session.opponent)))
    return [you, f"Your opponent is {rival}."]


def status(session: Session) -> str:
    if isinstance(session, Attempt) and session.is_judged:
        return verdict(session).capitalize()
    is_yours = session.opponent is not None and not (session.opponent_to_move or session.is_over)
    return "Your turn" if is_yours else status_of(session.game).capitalize()


def verdict(attempt: Attempt) -> str:
    return {None: "not tried", True: "solved", False: "not solved"}[attempt.is_solved]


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
    if isinstance(session, Attempt) and session.is_judged:
        return _judgement(session)
    if session.is_over:
        if session.buttons.get("review"):
            return "Review shows where the game was won and lost."
        return "Undo takes back your move, so that you can try another." * session.has_moved
    if session.opponent_to_move:
        return "Press Go on, or click the board, to let your opponent move."
    last = ""
    if session.opponent is not None and game.moves:
        last = f"{session.opponent_tag} played {game.moves[-1]}. "
    if _native.landings(game.position):
        return f"{last}Click a point to place a man, or the ball to jump over the men next to it."
    return f"{last}Click a point to place a man. A jump needs a man next to the ball."


def _judgement(attempt: Attempt) -> str:
    move, ending = attempt.game.moves[0], f" {status_of(attempt.game).capitalize()}."
    reply = " Go on shows the reply." * attempt.opponent_to_move + ending * attempt.is_over
    if attempt.is_solved:
        return f"{move} solves it.{reply}"
    return f"{move} does not solve it.{reply} Press Undo to try again."


def in_jump(position: Position) -> str:
    stop = jump.stop(position)
    if not position.is_jumping:
        words = "Click a ringed point to hop, or the ball to cancel."
    elif stop is None:
        words = "The jump must go on while it can. Click a ringed point."
    elif stop is Ending.PLAIN:
        words = "Click a ringed point to hop on, or the ball to stop."
    elif stop is Ending.GOAL:
        words = "Stopping here wins. Click the ball, or press Stop here."
    else:
        words = "Stopping here would be an own goal. Click a ringed point to hop on."
    return words + _endings(jump.hops(position))


def _endings(hops: Mapping[str, Ending | None]) -> str:
    points = {ending: [at for at in hops if hops[at] is ending] for ending in _ENDINGS}
    return "".join(
        f" A hop to {' or '.join(own)} {_ENDINGS[ending]}." for ending, own in points.items() if own
    )


def hint(session: Session, move: Move, rings: dict[str, Ending | None]) -> str:
    name, others = "Hint", ""
    if isinstance(session, Attempt):
        name, (_, *rest) = "Answer", session.puzzle.solutions
        if rest:
            more = f" and {len(rest) - _MOST_ANSWERS:,} more" * (len(rest) > _MOST_ANSWERS)
            others = f" Also right: {', '.join(map(str, rest[:_MOST_ANSWERS]))}{more}."
    if not move.is_jump:
        return f"{name}: {move}. Click it to place a man there.{others}"
    if not move.points:
        return f"{name}: stop. Click the ball, or press Stop here."
    own_goals = {point: ending for point, ending in rings.items() if ending is Ending.OWN_GOAL}
    return f"{name}: {move}. Click {move.points[1]} to follow it.{_endings(own_goals)}{others}"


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
