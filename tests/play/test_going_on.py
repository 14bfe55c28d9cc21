"""What `display.play` goes on from."""

import phutball as pb
import pytest
from helpers import press
from phutball import display, players

RECORD = '[Rules 9x7]\n[Red "level:3"]\n\nd6 {mine} a1 a2'


def seats(board):
    session = board._clicks.session
    return session.side, session.opponent and str(session.opponent)


def test_a_game_its_text_and_its_file_go_on_against_the_same_opponent(tmp_path):
    game = pb.Game.parse(RECORD)
    game.save(path := tmp_path / "my game.txt")
    for source in (game, RECORD, path, str(path)):
        board = display.play(source)
        assert seats(board) == ("blue", str(players.parse("level:3")))
        assert (board.game, board.game.comments) == (game, {1: "mine"})
        press(board, "b1")
        assert (len(board.game.moves), len(game.moves)) == (5, 3)


@pytest.mark.parametrize(
    ("record", "options", "side", "tags"),
    [
        ("h11", {}, "blue", {}),
        ("h11", {"opponent": "greedy"}, "blue", {"Red": "greedy"}),
        (RECORD, {"opponent": "random"}, "blue", {"Red": "random"}),
        (RECORD, {"side": "red"}, "red", {"Blue": "level:3"}),
        (RECORD, {"opponent": None}, "blue", {}),
        ('[Red "greedy"][Blue "random"]\nh11', {"side": "blue"}, "blue", {"Red": "greedy"}),
        ('[Blue "os:abort"]\nh11', {}, "red", {"Blue": "os:abort"}),
        ('[Blue "absent.onnx"]\nh11', {}, "red", {"Blue": "absent.onnx"}),
    ],
)
def test_who_plays_on(record, options, side, tags):
    board = display.play(record, **options)
    assert (seats(board)[0], board.game.tags) == (side, tags)


def test_the_record_of_a_board_goes_on_in_another_with_an_agent_of_ones_own():
    agent = players.Function(lambda at: next(at.moves()), name="agent")
    first = display.play(agent, side="blue", rules="9x7")
    first._receive({"ready": True})
    press(first, "g9")
    again = display.play(first.view["record"], opponent=agent)
    assert (seats(again), again.game) == (("blue", "agent"), first.game)
    listing = display.play(agent)
    for record, opponent in ((first.view["record"], "agent"), ("h11", None)):
        listing._receive({"record": record})
        assert (seats(listing), listing.game) == (("blue", opponent), pb.Game.parse(record))
    listing._receive({"record": "h10"})
    assert "the ball is there" in listing.view["message"]
    assert [len(game.moves) for game in listing.games] == [0, 3, 1]


def test_the_first_argument_may_be_the_opponent_or_the_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("greedy", "game"):
        (tmp_path / name).write_text("h11")
    assert display.play().game.tags == {"Blue": "level:10"}
    assert display.play("greedy").game.tags == {"Blue": "greedy"}
    assert len(display.play("game").game.moves) == 1
    assert display.play(pb.Position(ball="h3"), opponent=None).game.position.ball == "h3"


@pytest.mark.parametrize(
    ("game", "options", "error", "words"),
    [
        ("gredy", {}, ValueError, "no such player"),
        ("absent.onnx", {}, ValueError, "cannot read the model"),
        ("my game.txt", {}, ValueError, "there is no file my game.txt"),
        (len, {}, TypeError, "Wrap it in players.Function"),
        (3, {}, TypeError, "must be a Game"),
        ([], {}, TypeError, "must hold puzzles"),
        ("greedy", {"opponent": "random"}, TypeError, "given twice"),
        ("h11", {"rules": "9x7"}, TypeError, "rules cannot be given with a game"),
        ("h11", {"handicap": 1}, TypeError, "handicap cannot be given"),
    ],
)
def test_mistakes(game, options, error, words):
    with pytest.raises(error, match=words):
        display.play(game, **options)
