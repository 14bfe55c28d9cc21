"""A resignation is a result, wherever a result is read, stored or drawn."""

import copy
import json
import pickle

import phutball as pb
import pytest
from helpers import cli
from phutball import display


def resigned(side="blue", text="[Red Ada]\n[Blue Bob]\nh11 g9 h10-h12"):
    game = pb.Game.parse(text)
    game.resign(side)
    return game


@pytest.mark.parametrize(
    ("side", "loser", "winner"),
    [(None, "blue", "red"), ("red", "red", "blue"), (pb.Side.BLUE, "blue", "red")],
)
def test_it_ends_the_game_until_it_is_undone(side, loser, winner):
    game, before = resigned(side, "h11"), pb.Game.parse("h11")
    assert (game.resigned, game.winner, game != before) == (loser, winner, True)
    assert repr(game) == f"<Game on 19x15: 1 move, {winner} has won by resignation>"
    for refused in (lambda: game.play("d4"), game.resign):
        with pytest.raises(pb.IllegalMoveError, match=f"{loser} has resigned"):
            refused()
    assert (game.undo(), game, game.resigned, game.winner) == (None, before, None, None)


def test_what_cannot_be_resigned():
    with pytest.raises(pb.IllegalMoveError, match="red has won"):
        pb.Game("h19").resign()
    with pytest.raises(ValueError, match="green"):
        pb.Game().resign("green")


@pytest.mark.parametrize("side", pb.Side)
@pytest.mark.parametrize("text", ["*", "h11 {Red resigns.}\n1... g9", "[Start blue h7]\nh8 {oh}"])
def test_every_copy_keeps_it(side, text, tmp_path):
    game = resigned(side, text)
    data = pb.Dataset.from_games([game]).save(tmp_path)
    copies = [pb.Game.parse(game.text), pickle.loads(pickle.dumps(game)), copy.copy(game), data[0]]
    assert {(own.text, own.resigned) for own in copies} == {(game.text, side)}
    assert pb.Game.parse_all(game.text * 3) == [game] * 3


def test_a_record_is_of_version_1_while_it_can_be():
    game = resigned()
    assert game.text.startswith('[Format "phutball 2"]')
    assert game.text.endswith('[Result "red"]\n\n1. h11 g9\n2. h10-h12\nBlue resigns\n')
    game.undo()
    assert game.text.startswith('[Format "phutball 1"]')
    game.comments[3] = "Blue resigns."
    assert pb.Game.parse(game.text) == pickle.loads(pickle.dumps(game)) == game


@pytest.mark.parametrize(
    ("text", "loser"),
    [
        ("1. h11 g9 2. h10-h12 1-0", "blue"),
        ("1. h11 g9 2. h10-h12 0-1", "red"),
        ("1. h11 g9 2. h10-h12 resigns", "blue"),
        ("1. h11 g9 2. h10-h12 Resigns. 1-0", "blue"),
        ("1. h11 g9 2. h10-h12\nRed resigned", "red"),
        ("1. h11 g9 2. resigns", "red"),
        ("1. h11 g9 blue wins", "red"),
        ('[Result "red"]\n1. h11 g9', "blue"),
        ('[Format "phutball 1"]\n[Result "unfinished"]\n1. h11 {Blue resigns.}', "blue"),
        ("1. h11 {Red resigns.}\n1... g9", None),
        ("1. h11 {Red resigns too soon, as a rule}", None),
        ("1. h11 *", None),
    ],
)
def test_as_people_write_it(text, loser):
    assert pb.Game.parse(text).resigned == loser


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("[Start h17]\nh18 a1 *h19 0-1", "says that blue won, but red did"),
        ("[Start h17]\nh18 a1 *h19 resigns", "nobody can resign"),
        ("h11 Red resigns 1-0", "says that red won, but blue did"),
        ('[Result "red"]\nh11 0-1', "the result says"),
        ("h11 resigns\ng9", "after the game's end"),
        ('[Format "phutball 1"]\n[Result "red"]\n1. h11', "cut off"),
    ],
)
def test_contradictions_are_refused(text, why):
    with pytest.raises(pb.NotationError, match=why):
        pb.Game.parse(text)


def test_undoing_it_takes_back_the_comment_that_said_it():
    game = pb.Game.parse("h11 {Too hard} {Blue resigns.}")
    game.undo()
    assert (game.comments, pb.Game.parse(game.text).winner) == ({1: "Too hard"}, None)


def test_datasets_hold_it_as_a_result(tmp_path):
    data = pb.Dataset.from_games([resigned(), pb.Game.parse("h11")]).save(tmp_path)
    results = data.table().select(["winner", "resigned"]).to_pydict()
    assert results == {"winner": ["red", None], "resigned": [True, False]}
    (batch,) = data.batches(9)
    assert batch.values.tolist() == [1, -1, 1, 0]
    assert batch.truncated.tolist() == [False, False, False, True]
    assert "resigned   1 (50.0%)" in cli("show", tmp_path).stdout


def test_pictures_and_boards_name_the_winner():
    words, game = "Red has won by resignation", resigned()
    assert game._repr_svg_().count(words) == 2
    replay = display.replay(game)
    replay.turn = 3
    assert replay.view["status"] == words
    replay.turn = 2
    assert replay.view["status"] == "After Blue's move"
    board = display.play("greedy")
    board.game.resign("blue")
    assert (board.view["status"], board.view["buttons"]["resign"]) == (words, False)


def test_the_commands_tell_it(tmp_path):
    resigned().save(path := tmp_path / "game.txt")
    quick = [["show"], ["analyse", "--nodes", 9], ["review", "--engine", "level:18"]]
    for command, *options in quick:
        assert json.loads(cli(command, path, *options, "--json").stdout)["resigned"] == "blue"
        text = cli(command, path, *options).stdout
        assert "red has won by resignation" in text or "Blue resigned" in text


def test_show_lists_a_file_of_games(tmp_path):
    (path := tmp_path / "club.txt").write_text(f"{resigned()}\n[Rules 9x7]\nRed: Zoë\nd6", "utf-8")
    assert cli("show", path).stdout.splitlines() == [
        "game  red  blue  rules  turns  result",
        "   0  Ada  Bob   19x15      3  red has won by resignation",
        "   1  Zoë        9x7        1  unfinished",
    ]
    listed = json.loads(cli("show", path, "--json").stdout)
    assert [game["winner"] for game in listed] == ["red", None]
    assert cli("show", path, "--game", 0).stdout.startswith(resigned().text)
    assert "Red: Zoë" in cli("review", path, "--game", 1, "--engine", "level:18").stdout
    assert "the games are 0 to 1" in cli("show", path, "--game", 2).stderr
    assert "choose one of the 2 games" in cli("review", path).stderr
