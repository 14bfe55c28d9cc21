"""The meaning of clicks, with no widget."""

import signal

import phutball as pb
import pytest
from phutball import players
from phutball._drawing.scene import WARNING
from phutball._play import session as sessions
from phutball._play.clicks import Clicks
from phutball._play.jump import Ending
from phutball._play.session import Session
from phutball.display import _views


class Board:
    def __init__(self, opponent=None, start=None, side="red"):
        session = Session.new(opponent, start=start, side=side, rules=None, handicap=0, seed=0)
        self.views = []
        self.clicks = Clicks(session, lambda _, view: self.views.append(view))
        self.clicks.begin()

    def do(self, *things, seen=None):
        """Click points and press buttons, and return the last message."""
        for thing in things:
            act = self.clicks.press if thing.isalpha() else self.clicks.click
            act(thing, self.view.number if seen is None else seen)
        return self.view.message

    @property
    def session(self):
        return self.clicks.session

    @property
    def listed(self):
        """The moves of each of its games."""
        games = (entry.session.furthest for entry in self.clicks.shelf.entries)
        return [" ".join(map(str, game.moves)) for game in games]

    @property
    def view(self):
        return self.views[-1]

    @property
    def moves(self):
        return [str(move) for move in self.session.game.moves]


@pytest.fixture(autouse=True)
def quick_engines(monkeypatch):
    monkeypatch.setattr(sessions, "_HINT_NODES", 200)
    monkeypatch.setattr(pb.reviews, "ENGINE", "engine:nodes=20")


def test_a_jump_is_shown_hop_by_hop_and_then_the_opponent_replies():
    board = Board("greedy", "h10 men h11 h13 j12")
    board.do("h10", "h12")
    assert [tuple(view.rings) for view in board.views] == [(), ("h12",), ("h14", "k12")]
    assert ([position.ball for position in board.view.jump], board.moves) == (["h10", "h12"], [])
    assert board.do("stop").startswith(f"Blue played {board.moves[1]}.")
    assert (board.moves[0], board.views[-2].message, board.view.jump) == (
        "h10-h12",
        "Thinking...",
        (),
    )


def test_clicks_made_while_the_opponent_thinks_are_never_played():
    board = Board("greedy")
    board.do("a1")
    first, thinking, _ = board.views
    assert (thinking.is_busy, thinking.offered, any(thinking.buttons.values())) == (
        True,
        set(),
        False,
    )
    for view in (first, thinking):
        board.do("b2", "undo", "hint", "resign", "new", seen=view.number)
    assert (len(board.moves), len(board.views), board.session.is_over) == (2, 3, False)


def test_following_a_hint_to_jump_jumps():
    board = Board(None, "ball h10 men h11 h13 h15 h17 h19")
    assert board.do("hint") == "Hint: h10-h12-h14-h16-h18-h20. Click h12 to follow it."
    assert _views.of_play(board.clicks.shelf, board.view)["svg"].count("<polygon") == 5
    assert board.do("h12", "a1", "h14") == "Hint: h14-h16-h18-h20. Click h16 to follow it."
    board.do("h16", "h18", "h20")
    assert board.moves == ["h10-h12-h14-h16-h18-h20"]


@pytest.mark.parametrize(("side", "words"), [("red", "wins"), ("blue", "would be an own goal")])
def test_a_stop_on_a_goal_line_is_spelled_out(side, words):
    assert f"Stopping here {words}" in Board(None, f"{side} ball h17 men h18 g18").do("h17", "h19")


def test_undo_in_mid_jump_cancels_the_jump_alone():
    board = Board(None, "h10 men h11 h13")
    board.do("a1", "h10", "h12", "undo")
    assert (board.moves, board.view.jump) == (["a1"], ())


def test_must_continue_offers_only_hops():
    board = Board(None, "19x15,must-continue h10 men h11 h13")
    assert (
        board.do("h10", "h12", "h12", "stop")
        == "The jump must go on while it can. Click a ringed point. A hop to h14 ends your turn."
    )
    assert (board.view.offered, board.view.buttons["stop"], board.moves) == ({"h14"}, False, [])


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (KeyboardInterrupt(), "Your opponent was interrupted."),
        (KeyError("\x1b<b>"), "failed with KeyError: '\\x1b<b>' (in fickle, line"),
        (ValueError("no"), "failed with ValueError: no (in fickle"),
        (SystemExit(), "failed with SystemExit (in"),
    ],
)
def test_an_opponent_that_stops_can_be_asked_again(error, words):
    errors = [error, error]

    def fickle(position):
        if errors:
            raise errors.pop()
        return "p19"

    board = Board(players.Function(fickle))
    assert words in board.do("a1")
    assert "Press Go on" in board.do("undo", "a2")
    board.do("go")
    assert board.moves == ["a2", "p19"]


def test_a_hint_after_a_move_from_python_comes_with_the_reply():
    board = Board("greedy")
    board.session.game.play("h11")
    assert (board.do("hint")[:5], len(board.moves)) == ("Hint:", 2)


def test_redo_brings_back_moves_and_comments_until_another_is_played():
    board = Board("greedy")
    board.do("a1", "a2")
    board.session.game.comments[3] = "mine"
    whole = board.session.game.text
    board.do("undo", "undo", "redo", "redo")
    assert (board.session.game.text, board.view.buttons["redo"]) == (whole, False)
    board.do("undo", "b1")
    assert not board.view.buttons["redo"]


def test_resigning_reviewing_and_a_new_game():
    board = Board("greedy")
    board.do("a1", "resign", "a2", "hint")
    old = board.session.game
    assert (len(old.moves), old.winner, pb.Game.parse(old.text).resigned) == (2, "blue", "red")
    board.do("review")
    assert len(board.view.replay.report) == 2
    board.do("return", "new")
    assert (board.moves, board.session.game.tags, len(old.moves)) == ([], old.tags, 2)
    board.do("undo", "undo")
    assert board.session.game is old
    assert (len(old.moves), old.comments, board.session.is_over) == (2, {}, False)


def test_undo_and_redo_pass_between_a_game_and_the_next():
    board = Board()
    board.do("a1", "a2", "a3", "a4", "new", "b1", "undo", "undo")
    assert board.moves == ["a1", "a2", "a3", "a4"]
    board.do("undo", "redo", "redo", "redo")
    assert (board.moves, board.view.buttons["redo"]) == (["b1"], False)


def test_no_new_game_and_no_takeback_loses_a_game():
    board = Board()
    board.do("a1", "a2", "a3", "new", "b1", "new", "c1")
    board.clicks.choose(0)
    board.session.game.comments[3] = "mine"
    board.do("undo", "undo", "d1")
    assert board.listed == ["a1 d1", "b1", "c1", "a1 a2 a3"]
    board.clicks.choose(3)
    assert board.session.game.comments == {3: "mine"}
    board.session.game.undo()
    board.session.game.play("e1")
    assert board.listed[3:] == ["a1 a2 e1", "a1 a2 a3"]


def test_a_hint_to_jump_is_followed_with_or_without_clicks_on_the_ball():
    for clicks in ("h12 h14", "h10 h12 h14", "h10 h12 h12 h14"):
        board = Board(None, "13x15 ball h10 men h11 h13")
        board.do("hint", *clicks.split())
        assert board.moves == ["h10-h12-h14"]
    board = Board(None, "13x15 ball h10 men h11 h13")
    board.do("hint", "h10", "h10", "h12")  # Cancelling the jump takes its hint away.
    assert board.moves == ["h12"]


@pytest.mark.parametrize("side", ["red", "blue"])
def test_either_of_two_people_can_resign(side):
    board = Board()
    board.do("a1", "resign", side)
    assert board.session.game.resigned == side


def test_hops_that_end_the_turn_are_marked_beforehand_and_an_own_goal_is_named():
    board = Board(None, "ball h3 men h2 h4 j3 l4")
    message = board.do("h3")
    assert board.view.rings == {"h1": Ending.OWN_GOAL, "h5": Ending.PLAIN, "k3": None}
    assert message.endswith("A hop to h1 would be an own goal. A hop to h5 ends your turn.")
    assert _views.of_play(board.clicks.shelf, board.view)["svg"].count(WARNING) == 3
    board.do("h1")
    assert _views.of_play(board.clicks.shelf, board.view)["status"] == "Blue has won by an own goal"


def test_an_interrupted_review_can_be_asked_for_again(monkeypatch):
    board = Board("greedy")
    with monkeypatch.context() as patch:
        patch.setattr(pb._native, "review_game", lambda *_: signal.raise_signal(signal.SIGINT))
        board.do("a1", "resign", "review")
    assert (board.view.is_busy, board.view.replay.report) == (False, None)
    board.do("review")
    assert len(board.view.replay.report) == 2
