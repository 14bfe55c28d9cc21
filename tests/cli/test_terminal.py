"""`phutball play`, through a real pseudo-terminal."""

import os
import signal
import subprocess
import sys

import pexpect
import phutball as pb
import pytest

COMMAND = [sys.executable, "-m", "phutball", "play"]


@pytest.fixture
def play(tmp_path):
    children = []

    def start(*arguments, **environment):
        environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | environment
        options = {"cwd": tmp_path, "env": environment, "encoding": "utf-8", "timeout": 30}
        children.append(child := pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], **options))
        child.expect(r"\w+> ")
        return child

    yield start
    for child in children:
        child.close(force=True)


def say(child, line):
    child.sendline(line)
    child.expect(r"(red|blue|game over)> ")
    return child.before


def test_a_whole_game(play, tmp_path):
    child = play("--opponent", "none", "--rules", "9x7")
    assert "\x1b[91m" in child.before
    assert "jump h12" in say(child, "help")
    assert "no column i" in say(child, "i5")
    assert "the ball is there" in say(child, "d5")
    assert "no move to undo" in say(child, "undo")
    for line in ("D6", "a2", "undo", "", "a1", "d8", "b1"):
        say(child, line)
    assert say(child, "jumps").split()[1:] == ["d5-d7", "d5-d7-d9"]
    assert "Try d5-d7-d9" in say(child, "hint")
    assert "red has won" in say(child, "d7 – d9")
    assert "Saved" in say(child, "save my game.txt")
    child.sendline("quit")
    assert child.wait() == 0
    assert [pb.Game.load(path).winner for path in tmp_path.iterdir()] == ["red"]


@pytest.mark.parametrize(
    "leave",
    [pexpect.spawn.sendeof, pexpect.spawn.sendintr, lambda child: child.kill(signal.SIGHUP)],
)
def test_leaving_saves_the_game_and_it_resumes(play, tmp_path, leave):
    (tmp_path / "phutball-game-1.txt").write_text("an older game")
    child = play("--level", "3", "--side", "blue", "--handicap", "2", "--seed", "1", NO_COLOR="1")
    assert ("red plays" in child.before, "\x1b[9" in child.before) == (True, False)
    assert "exists already" in say(child, "save phutball-game-1.txt")
    say(child, "a5")
    leave(child)
    child.expect("--resume phutball-game-2.txt")
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    game = pb.Game.load(tmp_path / "phutball-game-2.txt")
    assert (game.positions[0].ball, len(game.moves), game.tags) == ("h8", 3, {"Red": "level:3"})
    assert "red plays" in say(play("--resume", "phutball-game-2.txt"), "p7")


def test_resigning_saves_the_game_and_can_be_undone(play, tmp_path):
    child = play("--level", "3", "--seed", "1")
    say(child, "a5"), say(child, "undo"), say(child, "redo")
    assert "no move to redo" in say(child, "redo")
    assert "phutball review phutball-game-1.txt" in say(child, "resign")
    assert "red has resigned" in say(child, "a6")
    assert pb.Game.load(tmp_path / "phutball-game-1.txt").resigned == "red"
    child = play("--resume", "phutball-game-1.txt")
    assert "blue has won by resignation" in child.before
    say(child, "undo"), say(child, "a6"), say(child, "save")
    game = pb.Game.load(tmp_path / "phutball-game-1.txt")
    assert (len(game.moves), game.comments) == (4, {})


def test_a_resumed_game_may_change_sides(play, tmp_path):
    (tmp_path / "game.txt").write_text('[Blue "level:2"]\nh11 g9')
    say(play("--resume", "game.txt", "--side", "blue"), "save")
    assert pb.Game.load(tmp_path / "game.txt").tags == {"Red": "level:2"}


@pytest.mark.parametrize("note", ["{my plan}", "# my plan", "(my plan)"])
def test_saving_keeps_comments(play, tmp_path, note):
    (file := tmp_path / "game.txt").write_text(f"h11 g9 {note}")
    child = play("--resume", "game.txt")
    say(child, "a1"), say(child, "save")
    assert (len(pb.Game.load(file).moves), pb.Game.load(file).comments) == (3, {2: "my plan"})


def test_saving_keeps_a_title_and_marks(play, tmp_path):
    (file := tmp_path / "game.txt").write_text("Club final\n1. h11! g9 $1")
    child = play("--resume", "game.txt")
    say(child, "a1"), say(child, "save")
    game = pb.Game.load(file)
    assert (len(game.moves), game.comments) == (3, {0: "Club final", 1: "!", 2: "$1"})


def test_saving_keeps_a_file_that_someone_else_has_written(play, tmp_path):
    child = play("--opponent", "none")
    say(child, "a1"), say(child, "save game.txt"), say(child, "a2")
    (tmp_path / "game.txt").write_text("h11 g9")
    assert "has changed" in say(child, "save game.txt")
    assert (tmp_path / "game.txt").read_text() == "h11 g9"
    assert len(pb.Game.load(tmp_path / "phutball-game-1.txt").moves) == 2


def test_pipes_get_no_colour(tmp_path):
    result = subprocess.run(COMMAND, input=b"h11\n\xff\x1b[2J\n", capture_output=True, cwd=tmp_path)
    assert (result.returncode, result.stderr, b"\x1b" in result.stdout) == (0, b"", False)
    assert b"blue plays" in result.stdout
