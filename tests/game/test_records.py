import json
import os
import random

import phutball as pb
import pytest
from helpers import cli
from phutball import players
from reference import random_position, random_rules, random_walk

RECORD = """\
[Format "phutball 1"]
[Rules "9x7"]
[Red "Zoë"]
[Result "red"]

1. d6 c4
2. d8 a1
3. d5-d7-d9
"""
MOVES = ["h11", "g9", "h10-h12", "h11", "h13"]
SPELLINGS = [
    "h11 g9 h10-h12 h11 h13",
    "H11, G9, H10–H12, H11, H13.",
    "1. h11 g9 2. h10h12 h11 3. h13 *",
    "1.h11\n2.g9\n3.*h12\n4.h11\n5.h13",
    "1)\th11\tg9\r\n\r\n2)\tjump h12\th11\r\n3)\th13\r\n\x1a",
    "1\u00a0h11\u00a0g9\r2\u00a0h10 — h12 h11\r3 h13",
    "1. h11! 1... g9?! 2. h10-h12 {a fine\n[idea] (or h9)} 2… h11 (h13 (or j13))\n3. h13 # h14",
    "; notes\n// more\nh11 g9 ; h12 was better\nh10-h12 h11 h13;",
    "Club final, 2026\n=====\n\n1. h11 g9\n2. h10-h12 h11\n3. h13",
    "2026 final\n1: h11 g9\n2: h10-h12 h11\n3: h13",
    'H2 championship\n[rules "19x15"] [Result "*"]\nh11 g9 h10-h12 h11 h13',
    "\ufeff  [Rules “19 x 15”]\n  A title\n  1. h11 g9 2. h10-h12 h11 3. h13",
    "```h11 g9 h10-h12 h11 h13```",
    "```text\nh11 g9 h10-h12 h11 h13\n```",
    "Sad day :( {\nThe h11 opening\n1. h11 g9 2. h10-h12 h11 3. h13",
    'U16 B2 league\n[Rules "19x15"]\nRound one\n1. h11 g9 2. h10-h12 h11 3. h13',
    "Rules\nRules of the club\nStart 10:30\nStarting out\n1. h11 g9 2. h10-h12 h11 3. h13",
    "Rules: 19x15\n```\nh11 g9 h10-h12 h11 h13\n```",
]
AWKWARD = '"\\]\n\r\t\x00\x1b[ \u2028\u202e\ufeff”#;{é😀u{41}n'


@pytest.mark.parametrize("seed", range(100))
def test_records_go_there_and_back(seed):
    rng = random.Random(seed)
    *_, start = random_walk(
        rng, random_position(rng, random_rules(rng, 12), 0.3), rng.randint(1, 4)
    )
    game = pb.Game(start if seed % 4 else pb.Position(rules=start.rules))
    for _ in range(rng.randrange(20)):
        if not game.winner:
            game.play(players.Greedy(noise=0.5).choose(game.position, seed=rng.getrandbits(32)))
    for name in rng.sample(["Red", "blue", "Time control", "Événement", "x.1"], 3):
        game.tags[name] = "".join(rng.choices(AWKWARD, k=rng.randrange(12)))
    assert pb.Game.parse(game.text) == game
    assert pb.Game.parse(game.text).positions == game.positions
    assert all(line.isprintable() for line in game.text.split("\n"))


@pytest.mark.parametrize("text", SPELLINGS)
def test_records_as_people_type_them(text):
    assert list(map(str, pb.Game.parse(text).moves)) == MOVES


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("(1. j9 {poor :(})", "(2. j9 {fine :)})"),
        ("(1. j9 {see (a})", "(2. j9 {and b)})"),
        ("(poor :()", "(fine :))"),
        ("(poor :-( indeed)", "(fine :)"),
        ("(1. j9 ; see (a\n)", "(2. j9 # and b)\n)"),
        ("(good; or #2)", "(1. j9 {see (a})"),
        ("{a { b}", "{c}"),
        ("{a {b} c}", "(a { b)"),
        ("({) a1 (})", "({(})"),
        ("{(}", "{)}"),
        ("$1", "$14 {x}$2"),
    ],
)
@pytest.mark.parametrize("dot", [".", ")"])
def test_brackets_inside_a_comment_hide_no_move(first, second, dot):
    game = pb.Game.parse(f"1{dot} h11 {first} g9 2{dot} h12 {second} j10")
    assert list(map(str, game.moves)) == ["h11", "g9", "h12", "j10"]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_in_braces_hides_no_move(seed):
    rng = random.Random(seed)

    def note():
        words = rng.choices(["(", ")", ":(", ":)", "[", ";", "#", "\n", "a1", "1.", "so"], k=4)
        return rng.choice(["{%s}", "(1. a1 {%s})", "((a1 {%s}) a2)", ""]).replace(
            "%s", " ".join(words)
        )

    for _ in range(100):
        text = " ".join(f"{move} {note()}" for move in MOVES)
        assert list(map(str, pb.Game.parse(text).moves)) == MOVES, text


def test_numbers_may_begin_with_blue_or_in_mid_game():
    for moves in ("1... h9 2. h11 h7", "1. h9 h11 2. h7", "12. h9 13. h11 14. h7"):
        assert len(pb.Game.parse(f"[Start blue h10]\n{moves}").moves) == 3


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_files_as_people_save_them(encoding, ending, tmp_path):
    typed = RECORD.replace("\n", ending).replace("d5-d7", "d5–d7").replace(". ", ".\u00a0")
    (tmp_path / "game.txt").write_bytes(typed.encode(encoding))
    assert pb.Game.load(tmp_path / "game.txt").text == RECORD


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_its_byte_order_mark(encoding, ending, tmp_path):
    path, typed = tmp_path / "game.txt", RECORD.replace("\n", ending)
    path.write_bytes(f"\ufeff{typed * 3}".encode(encoding))
    assert [game.text for game in pb.Game.load_all(path)] == [RECORD] * 3
    path.write_bytes(typed.encode(encoding))
    with pytest.raises(pb.NotationError, match="UTF-16 with a byte order mark"):
        pb.Game.load(path)


@pytest.mark.parametrize(
    ("text", "error", "why"),
    [
        (
            "1. h11 g9\n2. h10-h13",
            pb.IllegalMoveError,
            "line 2, turn 3: cannot jump h10-h13: hop 1",
        ),
        ("1. h11\n2. i9", pb.NotationError, "line 2: cannot read 'i9': there is no column i"),
        ("1. h11 g9\n2. h1l", pb.NotationError, "line 2: cannot read 'h1l'"),
        ("1. h11 x\n1. h12", pb.NotationError, "line 1: cannot read 'x'"),
        ("h11 h1x\n1. h12", pb.NotationError, "line 1"),
        ("hh11 g9\nh12", pb.NotationError, "line 1"),
        ('Start "h7"]\n1. h11', pb.NotationError, "line 1: cannot read .* as a tag"),
        ('[Red "A"]\n\x1b[1m[Start "h7"]\x1b[0m\n1. h11', pb.NotationError, "line 2: .* as a tag"),
        ('> [Rules "9x7"]\n1. a2', pb.NotationError, "line 1: cannot read .* as a tag"),
        ("Rules = 9x7, must continue\n1. a2", pb.NotationError, "as a tag"),
        ("**Start:** blue ball h7\n1. a2", pb.NotationError, "as a tag"),
        ("Just a title", pb.NotationError, "line 1"),
        ("1. h11 g9\n2. a1 a2\n4. a3", pb.NotationError, "line 3: the move number is 4.* be 3"),
        ("2. h11", pb.NotationError, "should be 1"),
        ("h11; g9", pb.NotationError, "could be a comment"),
        ("h11; g9; h1x", pb.NotationError, "could be a comment"),
        ('[Red "A"]; h11 g9', pb.NotationError, "could be a comment"),
        ("h11 {oh g9 2. h12 {fine} j10", pb.NotationError, "has no closing"),
        ("h11 ({:(}) g9x h12 ({:)}) j10", pb.NotationError, "cannot read 'g9x'"),
        ("h11 (poor :() g9x h12 (fine :)) j10", pb.NotationError, "cannot read 'g9x'"),
        ("h11 {oh g9\n{fine} j10", pb.NotationError, "has no closing"),
        ("h11 $ g9", pb.NotationError, "line 1"),
        ('h11 g9 oops\n[Red "A"]\nh12', pb.NotationError, "line 1: cannot read 'oops'"),
        ('[Red "A"]\nhh11 g9\n[Result "*"]', pb.NotationError, "line 2: cannot read 'hh11'"),
        ("1. h1l\n1... g9", pb.NotationError, "line 1: cannot read 'h1l'"),
        ("1. hh11\n1... g9", pb.NotationError, "line 1: cannot read 'hh11'"),
        ("h11 {oh\ng9", pb.NotationError, "line 1: this comment has no closing"),
        ('h11\n[Red "A"]', pb.NotationError, "line 2: tags belong above"),
        ('[Red "A"]\n[red "B"]', pb.NotationError, "given twice"),
        ('[Red "A', pb.NotationError, "as a tag"),
        ('[Rules "9x7"]\n[Start "5x5 c3"]', ValueError, "line 2: the position is for 5x5"),
        (RECORD.replace("phutball 1", "phutball 3") + "~", pb.NotationError, "upgrade"),
        (RECORD.replace('"red"', '"blue"'), pb.NotationError, "line 4: .* blue won, but red did"),
        (RECORD[:-12], pb.NotationError, "cut off"),
        (RECORD + "a2", pb.IllegalMoveError, "line 9, turn 6: .* the game is over"),
        (" " * (4 * 2**20 + 1), pb.NotationError, "may have 4194304 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_gives_the_line_the_move_and_the_reason(text, error, why):
    with pytest.raises(error, match=why):
        pb.Game.parse(text)


def test_a_record_near_the_limit_is_read():
    assert len(pb.Game.parse("h11 *h12 h11 *h10 " * 100_000).moves) == 400_000
    for filler in (
        "(",
        "\r",
        "[a ",
        '"',
        "a ",
        "h11-",
        "; ",
        "\\u{",
        "1. ",
        "{ ",
        "{a",
        "(:",
        "1)",
        ":)",
    ):
        for text in (filler * 10**6 + "x", '[a "' + filler * 10**6):
            with pytest.raises(pb.NotationError):
                pb.Game.parse(text + "\nx")


def test_files_that_are_no_record(tmp_path):
    (tmp_path / "picture").write_bytes(bytes(range(256)) + b"\0" * 9)
    with pytest.raises(pb.NotationError, match="picture: this is not text"):
        pb.Game.load(tmp_path / "picture")
    for data, why in [
        (b"", "is empty"),
        (b"\xff\xfe \0", "is empty"),
        (b"1. h11 g9\0 2. a1\n", "not text"),
    ]:
        (tmp_path / "game").write_bytes(data)
        with pytest.raises(pb.NotationError, match=why):
            pb.Game.load(tmp_path / "game")
    with pytest.raises(pb.NotationError, match="this file has more"):
        pb.Game.load("/dev/zero")


def test_saving_is_atomic(tmp_path, monkeypatch):
    game, path = pb.Game.parse(RECORD), tmp_path / "game.txt"
    game.save(path)
    for tags, why in [
        ({"Result": "x"}, "the game itself"),
        ({"a]": ""}, "name"),
        ({"Round": 1}, "a str"),
    ]:
        game.tags = tags
        with pytest.raises((ValueError, TypeError), match=why):
            game.save(path)
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match=r"game\.txt"):
        pb.Game().save(path)
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == [RECORD]


def test_show_and_analyse_read_records(tmp_path):
    (path := tmp_path / "game.txt").write_text(RECORD, "utf-16")
    game = pb.Game.load(path)
    assert cli("show", path, "--svg", tmp_path / "a.svg").stdout == f"{RECORD}\n{game.position}\n"
    assert (tmp_path / "a.svg").read_text("utf-8") == game._repr_svg_()
    assert json.loads(cli("show", "-", "--json", input="h11 g9").stdout)["moves"] == ["h11", "g9"]
    assert "red wins at once" in cli("analyse", "-", "--rules", "9x7", input="d6 c4 d8 a1").stdout
    assert "there is no file" in cli("show", tmp_path / "absent.txt").stderr
    data = pb.selfplay(tmp_path / "games", games=3)
    assert cli("show", tmp_path / "games", "--game", 2).stdout.startswith(data[2].text)


def test_a_picture_does_not_replace_its_record(tmp_path):
    (path := tmp_path / "game").write_text("h11")
    assert "would replace" in cli("show", path, "--svg", path).stderr
    assert path.read_text() == "h11"


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (game := pb.Game.parse("[Rules 7x5]\nc5")).save("~/g.txt")
    assert [pb.Game.load("~/g.txt")] == pb.Game.load_all("~/g.txt") == [game]
    assert pb.review("~/g.txt", engine="engine:nodes=9")[0].move == game.moves[0]
    pb.display.board("h10").save("~/b.svg")
    cli("show", tmp_path / "g.txt", "--svg=~/g.svg")
    cli("review", tmp_path / "g.txt", "--out=~/notes.txt")
    assert {path.name for path in tmp_path.iterdir()} == {"g.txt", "b.svg", "g.svg", "notes.txt"}
    assert "7x5: blue to move" in cli("play", "--resume=~/g.txt", input="").stdout


@pytest.mark.parametrize(
    "name", ["my game.txt", "old games/first", "~/g", "game (1).txt", "MY GAME.TXT", "h10 h10.txt"]
)
def test_a_missing_file_is_not_taken_for_a_record(name):
    with pytest.raises(pb.NotationError, match="there is no file"):
        pb.review(name)
    with pytest.raises(pb.NotationError, match="cannot read 'zz'"):
        pb.review(f"h11 zz {{from {name}}}")
