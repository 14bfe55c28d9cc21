"""`phutball analyse`."""

import json

import phutball as pb
import pytest
from helpers import cli
from phutball import players

RELEASED_KEYS = {"position", "move", "score", "line", "depth", "nodes", "threat"}
FALSE_WIN = "9x7 red ball d5 men f5 a6 c6 b7 b8"


def analyse(*arguments):
    return json.loads(cli("analyse", *arguments, "--json").stdout)


def test_positions_from_text_and_files(tmp_path):
    result = analyse("blue h15 men h16 j18", "--depth", 3)
    assert (result["threat"], result["move"]) == ("h15-h17-k19", result["line"][0])
    (file := tmp_path / "position.txt").write_text(str(pb.Position("h17", ["h18"])))
    text = cli("analyse", file).stdout
    assert all(part in text for part in ("17 . . . . . . . @", "h17-h19", "red wins at once"))
    assert "blue has won" in cli("analyse", "h1").stdout
    assert "no column i" in cli("analyse", "i5").stderr


def test_it_asks_the_learned_engine():
    result, found = analyse("h10", "--nodes", 3000, "--top", 3), players.Engine(nodes=3000)
    best = found.analyse("h10", top=3)
    assert result.keys() == RELEASED_KEYS | {"value", "proved", "alternatives"}
    assert (result["score"], result["nodes"], result["proved"]) == (best.score, 3000, False)
    assert result["value"] == pytest.approx(best.value, abs=1e-4)
    assert [other["move"] for other in result["alternatives"]] == [
        str(other.move) for other in best.alternatives
    ]
    text = cli("analyse", "h10", "--nodes", 3000, "--top", 3).stdout
    assert f"move 3     {best.alternatives[1].move}: " in text


@pytest.mark.parametrize(
    ("arguments", "nodes"),
    [
        (["--player", "alphabeta", "--nodes", 77], 77),
        (["--player", "engine:nodes=88"], 88),
        (["--player", "engine:depth=1", "--nodes", 99], 99),
        (["--player", "level:17"], 20_000),
        (["--player", "greedy"], None),
    ],
)
def test_other_players(arguments, nodes):
    result = analyse("h10", *arguments)
    assert (result.keys() > RELEASED_KEYS, result["nodes"]) == (True, nodes)
    assert "best move" in cli("analyse", "h10", *arguments).stdout


def test_a_guess_is_never_worded_as_a_proof():
    guess = cli("analyse", FALSE_WIN, "--player", "alphabeta", "--nodes", 10**6).stdout
    assert "red seems to win in 7 turns, both sides' counted; this is not proved" in guess
    assert "red wins in 15 turns" in cli("analyse", FALSE_WIN, "--nodes", 10**6).stdout
    assert "this is not proved" in cli("analyse", "11x11", "--nodes", 600_000).stdout
    (puzzle,) = pb.tactics.puzzles("force", count=1, hops=2)
    assert f"{puzzle.position.turn} wins in 3 turns" in cli("analyse", puzzle.position.text).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--top", 0], "top must be"),
        (["--top", 2, "--player", "alphabeta"], "only the learned engine"),
        (["--nodes", 5, "--player", "greedy"], "are for engines"),
        (["--player", "nobody"], "no such player"),
    ],
)
def test_mistakes(arguments, words):
    result = cli("analyse", "h10", *arguments)
    assert (result.exit_code > 0, words in result.stderr) == (True, True)
