"""A game's comments, through records, files and pickles."""

import copy
import json
import pickle
import random
import re

import phutball as pb
import pytest
from helpers import cli

MOVES = "h11 g9 h10-h12 h11 h13"
PIECES = [
    *'{}()｛｝#;"\\\n\n\r\t \u00a0\x00\x1b\x1a\u2028\u202e\ufeff\u200dÉ😀',
    *["//", "```", ":(", "\\u{41}", "\\n", "h11", "1. h11", "[Red A]", "Red: A", "-----", "1-0"],
]


def commented(rng):
    game = pb.Game.parse(" ".join(MOVES.split()[: rng.randrange(6)]))
    for turn in range(len(game.moves) + 1):
        if rng.random() < 0.6:
            game.comments[turn] = "".join(rng.choices(PIECES, k=rng.randint(1, 8)))
    return game


@pytest.mark.parametrize(
    ("text", "comments"),
    [
        (
            "1. h11 {Good: H12 Next} g9 (Ça va) 2. *h12 # Why?",
            ["", "Good: H12 Next", "Ça va", "Why?"],
        ),
        ('## Final\n[Red "A"] ; of two\n{Raining}\nh11', ["Final\nof two\nRaining"]),
        ("h11 {\n  two\n\n  paragraphs\n} g9 // End", ["", "two\n\nparagraphs", "End"]),
        ("h11{a {b} c}g9{poor :(}", ["", "a {b} c", "poor :("]),
        ("h11 (1. j9 {poor :(}) g9 2. {soon} h12", ["", "1. j9 {poor :(}", "soon"]),
        ("h11 {one} {two} g9 {} h12;", ["", "one\ntwo"]),
        ("\ufeffｈ１１\u200b（良い手）ｇ９ ＃ 👩\u200d💻\x1a", ["", "良い手", "👩\u200d💻"]),
        ("h11 g9 h10 {up} - h12 * {C:\\new}", ["", "", "", "up\nC:\\new"]),
        ("Final (2026)\n1. h11 {a}", ["Final (2026)", "a"]),
        ("1. h11!? {a} g9 $1 2. h12 ??", ["", "!?\na", "$1", "??"]),
    ],
)
def test_comments_as_people_type_them(text, comments):
    expected = {turn: words for turn, words in enumerate(comments) if words}
    assert pb.Game.parse(text).comments == expected


def test_how_they_are_written():
    game = pb.Game.parse(MOVES)
    game.comments = {0: "Final", 1: "good\nand bold", 2: "", 4: "a {b", 5: "\x1b[2J"}
    assert game.text.partition("\n\n")[2] == (
        "{Final}\n1. h11 {good}\n{and bold}\n1... g9\n2. h10-h12 h11 # a {b\n3. h13 # \\u{1b}[2J\n"
    )


@pytest.mark.parametrize("seed", range(10))
def test_any_comment_comes_back_whole(seed, tmp_path):
    rng = random.Random(seed)
    games = [commented(rng) for _ in range(100)]
    (tmp_path / "all.txt").write_bytes("\n".join(game.text for game in games).encode())
    for game, among_many in zip(games, pb.Game.load_all(tmp_path / "all.txt"), strict=True):
        for other in (pb.Game.parse(game.text), among_many, pickle.loads(pickle.dumps(game))):
            assert (other, other.comments) == (game, game.comments)
        assert not re.search("[\x00-\x09\x0b-\x1f\u2028\u202e]", game.text)
        # Releases differ in how they read a brace inside braces, so none is written.
        bare = re.sub(r"\{[^{}\n]*\}$|#.*", "", game.text, flags=re.M)
        assert (pb.Game.parse(bare), pb.Game.parse(bare).comments) == (game, {})


def test_a_heading_belongs_to_the_game_below_it():
    text = (
        "# One\n1. h11 {a}\n# b\n\n# Two\n[Red A]\n1. h9\n\n{c\n\nd}\n---\n1. a1\n\n# Four\n\n1. a2"
    )
    assert [game.comments for game in pb.Game.parse_all(text)] == [
        {0: "One", 1: "a\nb"},
        {0: "Two", 1: "c\n\nd"},
        {},
        {0: "Four"},
    ]


def test_a_comment_goes_with_its_move_and_leaves_games_equal():
    game = pb.Game.parse("h11 {a} g9 {b}")
    assert game == pb.Game.parse("h11 g9")
    other = copy.copy(game)
    other.undo()
    assert (other.comments, game.comments) == ({1: "a"}, {1: "a", 2: "b"})
    shown = json.loads(cli("show", "-", "--json", input=game.text).stdout)
    assert shown["comments"] == {"1": "a", "2": "b"}


@pytest.mark.parametrize(
    ("comments", "why"),
    [
        ({3: "a"}, "turn must be from 0 to 2"),
        ({"1": "a"}, "turn must be an int"),
        ({1: 1}, "a str"),
    ],
)
def test_bad_comments(comments, why):
    game = pb.Game.parse("h11 g9")
    game.comments = comments
    with pytest.raises((ValueError, TypeError), match=why):
        game.text  # noqa: B018
