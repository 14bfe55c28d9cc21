"""Browsing many games."""

import phutball as pb
import pytest
from helpers import press
from phutball import display, players

SMALL = {"rules": "7x5", "progress": False, "max_turns": 14}


@pytest.fixture(scope="module")
def field():
    return pb.tournament({"a": "random", "<b>": "level:5", "c": "greedy"}, games=12, **SMALL)


def walk(board):
    games = [board.game] * bool(board.view["browser"]["count"])
    while board.view["buttons"]["next"]:
        press(board, "next")
        games.append(board.game)
    return games


def fits(game, player, result):
    sides = [side for side in ("red", "blue") if player in (None, game.tags[side.title()])]
    return sides and {
        None: True,
        "won": game.winner in sides,
        "lost": game.winner and game.winner not in sides,
        "truncated": not game.winner,
    }.get(result, game.winner == result)


@pytest.mark.parametrize("result", [None, "won", "lost", "red", "blue", "truncated"])
def test_narrowing_gives_the_games_that_fit_in_order(field, result):
    for data in (field.data, field.data[::-3]):
        for player in ["a", "<b>", None][: 2 if result in ("won", "lost") else 3]:
            expected = [game for game in data if fits(game, player, result)]
            assert walk(display.replay(data, player=player, result=result)) == expected
    assert walk(display.replay(field, player="<b>", result=result))


def test_the_bar_narrows_and_goes_to_a_game_which_can_be_reviewed(field):
    board = display.replay(field)
    (code,) = (code for code, words in board.view["browser"]["players"] if words == "of a")
    board._receive({"player": code, "result": "lost"})
    board._receive({"place": 3})
    assert board.game == [game for game in field.data if fits(game, "a", "lost")][2]
    assert board.turn == len(board.game.moves)
    press(board, "review")
    assert board.view["summary"] in repr(pb.review(board.game))
    board._receive({"place": 10**9})
    assert (board.view["summary"], board._sheet["curve"]) == ("", "")
    board._receive({"player": "", "result": "lost"})
    assert board.view["browser"]["count"] == len(field.data)


def test_a_match_a_rating_a_folder_and_a_list(tmp_path):
    mine = players.Greedy(noise=0.5)
    match = pb.match(mine, "level:8", games=20, out=tmp_path, **SMALL)
    assert len(walk(display.replay(match, result="lost"))) == match.losses > 0
    assert len(walk(display.replay(tmp_path, player=mine, result="won"))) == match.wins > 0
    assert walk(display.replay(list(match.data))) == list(match.data)
    rating = pb.rate(mine, games=40, rules="9x7")
    assert len(walk(display.replay(rating, result="won"))) == rating.wins
    with pytest.warns(UserWarning, match="same player"):
        twins = pb.match("greedy", "greedy", games=20, **SMALL)
    assert len(walk(display.replay(twins, result="lost"))) == twins.losses


def test_when_no_game_fits_it_says_so():
    board = display.replay([pb.Game.parse("h11")], result="red")
    press(board, "next", "previous", "later", "review")
    assert (board.view["status"], any(board.view["buttons"].values())) == ("No game fits", False)


def test_mistakes(field):
    with pytest.raises(ValueError, match=r"no player 'z'\. They have 'a', "):
        display.replay(field, player="z")
    with pytest.raises(ValueError, match="result must be one of 'won'"):
        display.replay(field, result="draw")
    with pytest.raises(ValueError, match="needs a player"):
        display.replay(field, result="lost")
    with pytest.raises(ValueError, match="no games"):
        display.replay(field.data[:0])
    with pytest.raises(TypeError, match="among many games"):
        display.replay("h11", result="red")
