"""Users' own players on the command line, and the text that never imports them."""

import json
import sys
from pathlib import Path

import phutball as pb
import pytest
from helpers import cli

BOTS = """
import dataclasses
from phutball import players
from neighbour import LAST

print("loading")

@dataclasses.dataclass
class Settings:
    depth: "int" = 1

def mine(position):
    print("thinking")
    return list(position.moves())[LAST]

def broken(position):
    return {}["key"]

named = players.Policy(lambda batch: batch.action_masks.argmax(axis=1), name="greedy")
stubborn = lambda position: position.ball
silent = lambda position: None
number = 3

if __name__ == "__main__":
    raise SystemExit("it was run as a script")
"""
SMALL = "--rules", "7x5", "--max-turns", 20, "--no-progress"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_package").mkdir()
    for path in ("bots.py", "my_package/bots.py", "my_package/random.py"):
        Path(path).write_text(BOTS)
        Path(path).with_name("neighbour.py").write_text("LAST = -1")
    Path("trap.py").write_text("open('imported', 'w').close()\nmine = None")
    yield
    for name in [name for name in sys.modules if name.startswith(("my_package", "bots", "neigh"))]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "source", ["bots.py:mine", "my_package/random.py:mine", "bots:mine", "my_package.bots:mine"]
)
def test_selfplay(source):
    result = cli("selfplay", "--games", 4, "--out", "a", "--red", source, *SMALL, "--json")
    assert json.loads(result.stdout)["settings"]["names"] == [source, "greedy"]
    for game in pb.Dataset("a"):
        for position, move in zip(game.positions[::2], game.moves[::2], strict=False):
            assert move == list(position.moves())[-1]
    again = cli("selfplay", "--games", 5, "--out", "a", "--red", source, *SMALL)
    assert "4 read, and 1 played" in again.stdout


HELPED = """
import helper
def mine(position):
    from tools import late
    return helper.POINT if position.turn == "red" else late.POINT
"""


def write_bot(folder, red, blue):
    Path(folder, "tools").mkdir(parents=True, exist_ok=True)
    Path(folder, "bots.py").write_text(HELPED)
    Path(folder, "helper.py").write_text(f"POINT = '{red}'")
    Path(folder, "tools", "late.py").write_text(f"POINT = '{blue}'")


def test_each_bot_has_its_own_neighbours_and_an_edit_is_noticed():
    write_bot("new", "a1", "a2")
    write_bot("old", "b1", "b2")
    path = list(sys.path)
    arguments = "new/bots.py:mine", "old/bots.py:mine", "--games=2", "--opening=0", "--max-turns=2"
    assert cli("match", *arguments, "--out=m").exit_code == 0
    assert [list(map(str, game.moves)) for game in pb.Dataset("m")] == [["a1", "b2"], ["b1", "a2"]]
    assert (sys.path, {"helper", "tools", "tools.late"} & sys.modules.keys()) == (path, set())
    assert "2 games were read" in cli("match", *arguments, "--out=m").stdout
    write_bot("old", "b1", "b3")
    assert (
        "'old/bots.py:mine', which answers differently"
        in cli("match", *arguments, "--out=m").stderr
    )


def test_a_tournament_loads_each_file_once():
    result = cli("tournament", "bots.py:mine", "bots.py:named", "level:3", *SMALL, "--json")
    standings = json.loads(result.stdout)["standings"]
    assert {row["name"] for row in standings} == {"bots.py:mine", "greedy", "level:3"}
    assert all(row["low"] < row["high"] for row in standings)  # A name makes no anchor.
    assert result.stderr.count("loading") == 1


def test_play_and_resume():
    first = cli("play", "--opponent", "bots.py:named", "--side", "blue", input="b2\nsave g.txt\n")
    assert "red plays a1" in first.stdout
    assert "--resume g.txt --opponent bots.py:named" in first.stdout
    assert pb.Game.load("g.txt").tags == {"Red": "bots.py:named"}
    again = cli("play", "--resume", "g.txt", "--opponent", "bots.py:named", input="c3\n")
    assert "You are blue" in again.stdout
    assert "red plays c1" in again.stdout


def test_a_failing_opponent_ends_play_and_the_game_is_saved():
    result = cli("play", "--opponent", "bots.py:broken", input="b2\nc3\n")
    assert (result.exit_code, "KeyError" in result.stderr) == (1, True)
    assert pb.Game.load("phutball-game-1.txt").moves == (pb.Move("b2"),)


@pytest.mark.parametrize("source", ["trap.py:mine", "trap:mine"])
def test_stored_text_never_imports(source):
    sys.path.insert(0, str(Path.cwd()))
    Path("g.txt").write_text(f'[Blue "{source}"]\n1. h11')
    assert "never loads code" in cli("play", "--resume", "g.txt", input="").stdout
    pb.tournament({source: "greedy", "b": "random"}, games=2, out="data")
    for arguments in (["show", "g.txt"], ["show", "data"], ["analyse", "g.txt", "--depth", 1]):
        assert cli(*arguments).exit_code == 0
    assert pb.ratings("data")[0].name == source
    with pytest.raises(pb.NotationError, match="no such player"):
        pb.players.parse(source)
    assert not Path("imported").exists()
    cli("tournament", source, "greedy")
    assert Path("imported").exists()


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("bots.py", "as in bots.py:mine"),
        ("bots.py:other", "bots.py has nothing called other"),
        ("bots.py:number", "must be a player or a function, not int"),
        ("nowhere.py:mine", "there is no file"),
        ("no.where:mine", "No module named 'no'"),
        ("typo.py:mine", "SyntaxError"),
        ("quits.py:mine", "SystemExit: 2"),
        ("bots.py:broken", "KeyError: 'key' ({folder}/bots.py, line 17)"),
        ("bots.py:stubborn", "the player 'bots.py:stubborn' chose c4 in '7x5 red ball c4"),
        ("bots.py:silent", "not NoneType"),
        ("greedy:noise", "cannot read the player"),
    ],
)
def test_a_mistake_gives_one_message(source, why):
    Path("typo.py").write_text("def mine(:")
    Path("quits.py").write_text("raise SystemExit(2)")
    result = cli("tournament", source, "greedy", *SMALL)
    (message,) = result.stderr.removeprefix("loading\n").splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert why.format(folder=Path.cwd()) in message
