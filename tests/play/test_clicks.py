"""The meaning of clicks, with no widget."""

import random

import phutball as pb
import pytest
from phutball import players
from phutball._play import session as sessions
from phutball._play.clicks import Clicks
from phutball._play.session import Session
from phutball.display import _views
from reference import random_position, random_rules, random_walk


class Board:
    def __init__(self, opponent=None, start=None, side="red"):
        self.session = Session.new(opponent, start=start, side=side, rules=None, handicap=0, seed=0)
        self.views = []
        self.clicks = Clicks(self.session, self.views.append)
        self.clicks.begin()

    def do(self, *things, seen=None):
        """Click points and press buttons, and return the last message."""
        for thing in things:
            act = self.clicks.press if thing.isalpha() else self.clicks.click
            act(thing, self.view.number if seen is None else seen)
        return self.view.message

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
    assert [view.rings for view in board.views] == [(), ("h12",), ("h14", "k12")]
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
    assert _views.of_play(board.session, board.view)["svg"].count("<polygon") == 5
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
        == "The jump must go on while it can. Click a ringed point."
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
    board.do("review", "earlier")
    assert (board.view.replay.turn, len(board.view.replay.report)) == (1, 2)
    board.do("return", "new")
    assert (board.moves, board.session.game.tags, len(old.moves)) == ([], old.tags, 2)
    board.do("undo", "undo")
    assert board.session.game is old
    assert (len(old.moves), old.comments, board.session.is_over) == (2, {}, False)


def test_undo_stops_at_the_start_of_a_new_game_that_was_played_in():
    board = Board()
    board.do("a1", "new", "b1", "undo", "undo", "redo")
    assert board.moves == ["b1"]


@pytest.mark.parametrize("seed", range(30))
def test_random_clicks_never_raise_or_play_what_was_not_shown(seed):
    rng = random.Random(seed)
    rules = random_rules(rng, 9)
    *_, start = random_walk(rng, random_position(rng, rules, rng.random() / 2), rng.randint(1, 3))

    def unreliable(position):
        if rng.random() < 0.2:
            raise rng.choice([KeyboardInterrupt, RuntimeError])
        return "z25" if rng.random() < 0.1 else players.Random().choose(position, seed=seed)

    opponent = rng.choice([None, "greedy", players.Function(unreliable)])
    board, played = Board(opponent, start, rng.choice(["red", "blue"])), set()
    played.add(tuple(board.moves))
    points = [pb._native.point_name(r, c) for r in range(rules.rows + 2) for c in range(rules.cols)]
    for _ in range(200):
        view, game, before = board.view, board.session.game, board.moves
        if rng.random() < 0.03 and not game.winner:  # From Python.
            game.play(players.Random().choose(game.position, seed=seed))
            played.add(tuple(board.moves))
            continue
        ball, was_theirs = (view.jump or game.positions)[-1].ball, board.session.opponent_to_move
        pools = [points, [ball], view.rings or points, view.rings or points, list(view.buttons)]
        thing, seen = rng.choice(rng.choice(pools)), rng.choice([view] * 9 + board.views[-4:])
        board.do(thing, seen=seen.number)
        assert not board.view.is_busy
        if rng.random() < 0.1:
            assert _views.of_play(board.session, board.view)["svg"]
        after, path = board.moves, [position.ball for position in view.jump]
        if seen is not view:
            assert (after, board.view.jump) == (before, view.jump)
        elif thing == "redo":
            own = after[: len(before) + 1]
            assert any(list(game[: len(own)]) == own for game in played)
        elif thing in ("undo", "new"):
            own = after[:-1] if opponent else after  # The last may be a fresh reply.
            assert any(list(game[: len(own)]) == own for game in played)
        elif was_theirs:
            assert after[: len(before)] == before
            assert len(after) <= len(before) + 1
        elif after != before:
            stops = thing in ("stop", ball)
            shown = "-".join(path if stops else [*path, thing])
            assert after[: len(before) + 1] == [
                *before,
                "stop" if stops and len(path) == 1 else shown,
            ]
            assert thing in view.offered or view.buttons[thing]
        elif not thing.isalpha() and not view.replay:
            assert (thing in view.offered) == (board.view.jump != view.jump)
        played.add(tuple(after))
