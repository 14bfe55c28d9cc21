"""The meaning of clicks, with no widget."""

from phutball._play.clicks import Clicks
from phutball._play.session import Session


def test_a_jump_is_shown_hop_by_hop_and_then_the_opponent_replies():
    options = {"side": "red", "rules": None, "handicap": 0, "seed": 0}
    session, views = Session.new("greedy", start="h10 men h11 h13 j12", **options), []
    clicks = Clicks(session, views.append)
    clicks.begin()
    clicks.click("h10")
    clicks.click("h12")
    assert [view.rings for view in views] == [(), ("h12",), ("h14", "k12")]
    assert ([position.ball for position in views[-1].jump], session.game.moves) == (
        ["h10", "h12"],
        (),
    )
    clicks.press("stop")
    assert (str(session.game.moves[0]), len(session.game.moves)) == ("h10-h12", 2)
    assert (views[-2].message, views[-1].jump) == ("Thinking...", ())
