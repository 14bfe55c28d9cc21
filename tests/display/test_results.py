"""What a notebook shows of each result, with no widget."""

import base64
from xml.etree import ElementTree

import phutball as pb
import pytest
from bs4 import BeautifulSoup
from phutball import display, players, tactics

NAME = "<b>$a$</b>&"
SMALL = {"rules": "7x5", "progress": False}


def named_game():
    game = pb.Game.parse("[Rules 7x5]\nc5 a1 c4-c6")
    game.tags["Red"] = game.comments[1] = NAME
    return game


def rival():
    return players.Greedy(name=NAME)


RESULTS = {
    "position": pb.Position,
    "positions": lambda: pb.Positions(["h10", "h9"] * 500),
    "batch": lambda: next(pb.selfplay(games=9, **SMALL).batches(32)),
    "picture": lambda: display.analysis("h10", "engine:nodes=200"),
    "puzzle": lambda: tactics.puzzles("defend", count=1)[0],
    "proof": lambda: tactics.solve("ball h17"),
    "named game": named_game,
    "named review": lambda: pb.review(named_game(), engine="engine:nodes=50"),
    "named dataset": lambda: pb.Dataset.from_games([named_game()]),
    "named match": lambda: pb.match(rival(), "level:9", games=40, **SMALL),
    "named rating": lambda: pb.rate(rival(), games=60, rules="9x7"),
    "named tournament": lambda: pb.tournament([rival(), "level:9", "random"], games=6, **SMALL),
    "named score": lambda: tactics.score(rival(), tactics.puzzles("win", count=3, rules="9x7")),
}


def read(result):
    """The words of its page and of its pictures, and how many pictures it has."""
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    # Only these survive an untrusted notebook.
    allowed = {"div", "p", "img", "table", "thead", "tbody", "tr", "th", "td"}
    assert {tag.name for tag in page.find_all()} <= allowed
    images = [base64.b64decode(image["src"].partition(",")[2]) for image in page("img")]
    drawn = [text.text for svg in images for text in ElementTree.fromstring(svg).findall("{*}text")]
    return " ".join([page.get_text(" "), *drawn]), len(images)


@pytest.mark.parametrize("kind", RESULTS)
def test_each_has_a_picture_in_which_names_stay_text(kind):
    words, pictures = read(result := RESULTS[kind]())
    assert 0 < pictures <= 6
    assert (NAME in words) == kind.startswith("named")
    assert len(repr(result)) < 500


def test_long_results_have_short_reprs_and_print_whole():
    report = pb.review(pb.selfplay(games=1)[0], engine="engine:nodes=20")
    assert repr(report).startswith(f"<Review of {len(report)} turns: Red made")
    assert len(str(report).splitlines()) > len(report)
    field = pb.tournament({f"p{n}": "level:8" for n in range(26)}, games=2, **SMALL)
    for table in (field, field.standings, field.standings.crosstable()):
        assert repr(table) == f"<{type(table).__name__}: 26 players>"
        assert "p25" in str(table)


@pytest.mark.parametrize(
    ("kind", "task"),
    [
        ("win", "win with a jump"),
        ("defend", "stop the threat"),
        ("force", "place a man so that every reply loses"),
        ("forced", "begin a forced win in 2 turns"),
    ],
)
def test_a_puzzle_shows_its_task_and_not_its_answer(kind, task):
    length = {"turns": 2} if kind == "forced" else {}
    (puzzle,) = tactics.puzzles(kind, count=1, rules="11x9", **length)
    for words in (repr(puzzle), read(puzzle)[0]):
        assert task in words
        assert not any(str(move) in words for move in puzzle.solutions)


def test_a_proof_shows_a_board_of_full_size_and_its_whole_line():
    proof = tactics.solve("ball h16")
    assert proof.position._repr_html_() in proof._repr_html_()
    assert all(f"{n}.\xa0{move}" in read(proof)[0] for n, move in enumerate(proof.line, 1))


def test_nothing_shows_as_a_line():
    data = pb.selfplay(games=2, **SMALL)
    assert read(data[:0]) == ("0 games on 7x5", 0)
    assert read(pb.Positions(["h10"])[:0]) == ("0 positions on 19x15", 0)
