"""Files that hold many records."""

import itertools
import random

import phutball as pb
import pytest
from helpers import assert_ctrl_c_stops
from test_records import MOVES, RECORD, SPELLINGS

WON = "h11 h12 h13 h14 h15 h16 h17 h18 h10-h19"


def moves_of(text):
    return [" ".join(map(str, game.moves)) for game in pb.Game.parse_all(text)]


@pytest.mark.parametrize("between", ["", "\n", "\n\n\n", "\n-----\n", "\n# Next\n", "\ufeff"])
def test_saved_games_one_after_another(between):
    games = [*pb.selfplay(games=5, player="random", opening=1), pb.Game(), pb.Game.parse(RECORD)]
    games = random.Random(0).choices(games, k=40)
    assert pb.Game.parse_all(between.join(game.text for game in games) + between) == games


def test_every_spelling_reads_beside_every_other():
    finished = [f"{WON}\n", f"{WON} 1-0\n\n", RECORD, "1. a1 *\n"]
    for first, second in itertools.product(finished + SPELLINGS, SPELLINGS):
        expected = [pb.Game.parse(first), pb.Game.parse(second)]
        assert pb.Game.parse_all(second) == expected[1:]
        assert pb.Game.parse_all(f"{first}\n* * *\n{second}") == expected, (first, second)
    for first, second in itertools.product([finished[0], finished[1], finished[3]], SPELLINGS):
        expected = [pb.Game.parse(first), pb.Game.parse(second)]
        assert pb.Game.parse_all(first + second) == expected, (first, second)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("# Nothing yet\n\n", []),
        ("1. h11 g9\n1. a1\n1) b2 c3", ["h11 g9", "a1", "b2 c3"]),
        ("1. h11\n{or h9}\n1... g9\n1. a1\n1… a2", ["h11 g9", "a1 a2"]),
        ("h11 g9\n\na1", ["h11 g9 a1"]),
        (f"{WON}\n{WON}\n1-0\nh11 *\ng9", [WON, WON, "h11", "g9"]),
        ("Rules: 25x25\nStart: h17 men h18\nh17-h19\na1", ["h17-h19 a1"]),
        ("Red: A\nh11\nResult: *\nRed: B\ng9\nResult: *", ["h11", "g9"]),
        ("Red: A\n\nGame 2\nRed: B\ng9", ["", "g9"]),
        (
            "Game 1\n======\n1. h11\nGame 2\n======\n1. g9\n\nThe a1 game\n1. a1",
            ["h11", "g9", "a1"],
        ),
        ('1. h11 (\n1. j9 j8\n) g9 {\n[Red "A"]\n-----\n}\n2. a1\n1. b2', ["h11 g9 a1", "b2"]),
        ('[Red "A"]\n{ Try\nh12\n}\n1. h11', ["h11"]),
        ("1. h11 {a { b} g9\n1. a1 {a {b} c} a2 (oh :()\n1. b1", ["h11 g9", "a1 a2", "b1"]),
    ],
)
def test_where_a_game_ends(text, expected):
    assert moves_of(text) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_files_as_people_save_them(encoding, ending, tmp_path):
    path = tmp_path / "club.txt"
    path.write_bytes((RECORD * 3).replace("\n", ending).encode(encoding))
    assert [game.text for game in pb.Game.load_all(path)] == [RECORD] * 3
    with pytest.raises(pb.NotationError, match=r"line 9: .* Game\.load_all reads many"):
        pb.Game.load(path)
    path.write_bytes((RECORD * 3 + "4. a2").replace("\n", ending).encode(encoding))
    with pytest.raises(ValueError, match=r"club\.txt: game 3: line 25: the move number is 4"):
        pb.Game.load_all(path)


@pytest.mark.parametrize(
    ("faulty", "why"),
    [
        ("1. h11 h11", "line 10, turn 2: cannot place"),
        ("1. h11 oops", "line 10: cannot read 'oops'"),
        ("1. h11 g9\n2. hh12", "line 11: cannot read 'hh12'"),
        ("1. h11 g9\n\n2. what", "line 12: cannot read 'what'"),
        ("1. h11 g9\n\nhh12 a1", "line 12: cannot read 'hh12'"),
        ("1. h11 g9\nthen h12 a1", "line 11: cannot read 'then'"),
        ("1. h11 g9\nOops\n2. a1", "line 11: cannot read 'oops'"),
        ("1. h11 g9\n\nH2 championship", "line 12: cannot read 'championship'"),
        ("-----\nh11 g9 oops", "line 11: cannot read 'oops'"),
        ("-----\n1. hh11 g9\n-----", "line 11: cannot read 'hh11'"),
        ("1. h11 {oh", "line 10: this comment has no closing"),
        ('[Red "A\nh11', "line 10: .* as a tag"),
        ('Start "h7"]\n1. h11', "line 10: .* as a tag"),
    ],
)
@pytest.mark.parametrize("more", [0, 2])
def test_an_error_gives_the_game_and_the_line(faulty, why, more):
    with pytest.raises(ValueError, match=f"^game 2: {why}"):
        pb.Game.parse_all(f"{RECORD}\n{faulty}\n\n{RECORD * more}")


def test_a_mistyped_game_does_not_pass_for_the_next_ones_title():
    with pytest.raises(pb.NotationError, match="game 2: line 9: cannot read 'oops'"):
        pb.Game.parse_all(f"{RECORD}h11 g9 oops\n{RECORD}")


def test_a_text_may_be_longer_than_one_record():
    line = " ".join(MOVES) + " *" + " " * 200 + "\n"
    assert len(pb.Game.parse_all(line * 25_000)) == 25_000
    with pytest.raises(pb.NotationError, match="game 2: line 2: this comment has no closing"):
        pb.Game.parse_all(f"1. a1\n1. a2 (\n{RECORD * 60_000}")
    with pytest.raises(pb.NotationError, match="game 1: a record may have 4194304 bytes"):
        pb.Game.parse_all("h11 *h12 h11 *h10\n" * 300_000)
    with pytest.raises(pb.NotationError, match="may have 67108864 bytes"):
        pb.Game.parse_all(" " * (2**26 + 1))
    with pytest.raises(pb.NotationError, match="this file has more"):
        pb.Game.load_all("/dev/zero")


def test_ctrl_c():
    assert_ctrl_c_stops("text = '1. a1\\n' * 10**7", "pb.Game.parse_all(text)")


@pytest.mark.parametrize("ending", ["{Red resigns.}", "resigns", "0-1", "\nRed resigns."])
def test_a_resignation_ends_an_unnumbered_game(ending):
    games = pb.Game.parse_all(f"h11 g9 {ending}\nj11 j9 {ending}\n")
    assert [(len(game.moves), game.resigned) for game in games] == [(2, "red")] * 2


@pytest.mark.parametrize("stray", ["# nice :)", "\n2) a1", "{see a)}", "// )"])
def test_a_comment_that_was_left_open_swallows_no_game(stray):
    text = f"[Red A]\n1. h11 g9 (good\n\n[Red B]\n1. j11 j9 {stray}\n\n[Red C]\n1. a1 a2\n"
    with pytest.raises(pb.NotationError, match="line 2"):
        pb.Game.parse_all(text)


def test_long_games_that_cross_the_standard_boards_goal_line():
    turns = ["h20", "h19-h21", "h20", "h21-h19"] * 3000
    text = '[Start "25x15 h19"]\n' + "\n".join(turns) + "\n\n"
    assert [len(game.moves) for game in pb.Game.parse_all(text * 2)] == [12_000] * 2
