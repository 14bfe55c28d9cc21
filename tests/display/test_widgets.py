"""The notebook's boards, with no page. tests/browser has one."""

import asyncio
import gc
import signal
import threading
import weakref

import phutball as pb
import pytest
from helpers import press
from phutball import display, players
from phutball.display._kernel import Home


def test_the_board_plays_jumps_hop_by_hop():
    widget = display.play(None, start="k6 men j7 h8 g10 h11 h9")
    assert "a man is there" in press(widget, "j7")
    assert "ringed" in press(widget, "k6", "a1")
    press(widget, "g9", "g11", "back", "g11", "stop", "a1", "undo", "undo", "k6", "g9", "j9")
    assert list(map(str, widget.game.moves)) == widget._sheet["moves"] == ["k6-g9-j9"]
    widget.game.undo()
    assert (widget.view["status"], widget._sheet["moves"]) == ("Red to move", [])


def test_a_game_won_by_following_hints():
    widget = display.play("greedy", side="blue", handicap=3, rules="13x9", seed=0)
    assert (widget.game.positions[0].ball, len(widget.game.moves)) == ("e4", 1)
    assert not widget.view["buttons"]["undo"]
    while not widget.game.winner:
        move, turns = pb.Move(press(widget, "hint").split()[1].rstrip(".")), len(widget.game.moves)
        press(widget, *move.points[move.is_jump :])
        if len(widget.game.moves) == turns:
            press(widget, "stop")
    assert (widget.view["status"], widget.view["buttons"]["review"]) == ("Blue has won", True)
    with pytest.raises(ValueError, match="handicap must be from -8 to 8"):
        display.play(handicap=9)


def test_the_first_screen_comes_before_the_opponents_move_and_says_how_to_play():
    asked = []
    widget = display.play(players.Function(lambda at: asked.append(at) or "a1"), side="blue")
    assert asked == []
    assert "You are Blue. To win, jump the ball to row 1" in widget.view["heading"][0]
    widget._receive({"ready": True})
    widget._receive({"ready": True})
    assert len(asked) == len(widget.game.moves) == 1
    assert "A jump needs a man next to the ball" in widget.view["message"]


def test_asking_for_the_game_shows_the_error_of_an_opponent_who_opens():
    with pytest.raises(ZeroDivisionError):
        display.play(players.Function(lambda _: 1 / 0), side="blue").game  # noqa: B018


@pytest.mark.parametrize("make", [display.play, lambda: display.replay("h11")])
def test_a_viewer_without_widgets_gets_a_picture(make):
    widget = make()
    shown, _ = widget._repr_mimebundle_()
    assert shown["image/svg+xml"] == widget.game._repr_svg_()
    assert shown["text/plain"].startswith("<Board of Game on 19x15")


def test_replay_takes_a_file(tmp_path):
    (path := tmp_path / "game.txt").write_text("h11 *h12 {<b>\x1b}")
    for source in (path, str(path), path.read_text()):
        widget = display.replay(source)
        widget.turn = 9
        assert (widget.turn, widget.view["message"]) == (2, "Turn 2 of 2: h10-h12")
        assert widget.view["comment"] == "<b>\\x1b"
    with pytest.raises(ValueError, match=r"there is no file absent\.txt"):
        display.replay("absent.txt")
    with pytest.raises(TypeError, match="must be a Game"):
        display.replay(3)


def test_replay_follows_a_game_that_goes_on_and_so_does_its_board():
    board = display.play(None)
    widget = display.replay(board.game)
    press(board, "a1", "a2")
    assert (widget.turn, widget.view["turns"]) == (2, 2)
    widget._receive({"button": "earlier"})
    board.game.play("a3")
    assert (widget.turn, widget.view["turns"], board.view["turn"]) == (1, 3, 3)
    press(board, "undo", "undo", "undo")
    assert widget.view["message"] == "The start"


def test_a_review_opens_on_the_losers_worst_blunder_with_both_moves_told_apart():
    widget = display.replay("[Rules 11x9]\ne7 d5 e6-e8")
    press(widget, "review")
    widget.turn = 3
    assert widget.view["status"] == "Before Red's move"
    assert "ball on e6" in widget.view["svg"]
    assert "played the jump e6-e8 (green\xa0?). Better was a man on e8" in widget.view["message"]
    game = pb.selfplay(games=1, player="level:9", rules="9x7", seed=3)[0]
    report = pb.review(game, engine="engine:nodes=500")
    losers = [row for row in report.blunders if row.side != game.winner]
    view = display.replay(report).view
    assert view["turn"] == max(losers, key=lambda row: row.loss).turn < len(report)
    assert view["summary"].startswith("Red made")


def test_tags_that_no_record_can_hold_do_not_stop_the_board():
    widget = display.play("greedy")
    widget.game.tags["Round"] = 3
    press(widget, "a1")
    assert pb.Game.parse(widget.view["record"]).moves == widget.game.moves


def test_a_game_does_not_keep_a_closed_board_alive():
    widget = display.replay(game := pb.Game())
    widget.close()
    gone = weakref.ref(widget)
    del widget
    gc.collect()
    game.play("a1")
    assert gone() is None


def test_work_from_another_thread_is_done_at_home_and_can_be_interrupted():
    seen = []

    def work():
        seen.append(threading.current_thread())
        signal.raise_signal(signal.SIGINT)
        seen.append("not interrupted")

    async def kernel():
        await asyncio.to_thread(Home().run, work)
        await asyncio.sleep(0)

    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        asyncio.run(kernel())
        assert (seen, signal.getsignal(signal.SIGINT)) == (
            [threading.main_thread()],
            signal.SIG_IGN,
        )
    finally:
        signal.signal(signal.SIGINT, usual)
