"""The command line with streams that are closed, full, broken or narrow, and with odd paths."""

import contextlib
import os
import subprocess
import sys

import phutball as pb
import pytest
from helpers import files_in

COMMAND = f"'{sys.executable}' -m phutball"
IN_PYTHON = f"""'{sys.executable}' -c 'import phutball as pb
pb.selfplay("games", games=10, progress=True)'"""


def shell(line, folder, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 60} | options
    return subprocess.run(line, shell=True, cwd=folder, text=True, **options)


@pytest.fixture(params=["closed", "full device", "closed pipe", "full pipe"])
def bad_stderr(request):
    """A redirection for the shell, and a descriptor to give it."""
    reader, writer = os.pipe()
    with os.fdopen(reader) as log, os.fdopen(writer, "w"):
        if request.param == "closed pipe":
            log.close()
        elif request.param == "full pipe":
            os.set_blocking(writer, False)
            with contextlib.suppress(BlockingIOError):
                while os.write(writer, b"x" * 4096):
                    pass
            os.set_blocking(writer, True)
        yield {"closed": "2>&-", "full device": "2>/dev/full"}.get(request.param, ""), writer


@pytest.mark.parametrize("job", [f"{COMMAND} selfplay --games 10 --out games", IN_PYTHON], ids=len)
def test_a_bar_that_cannot_write_stops_no_job(tmp_path, job, bad_stderr):
    redirection, descriptor = bad_stderr
    assert shell(f"exec {job} {redirection}", tmp_path, stderr=descriptor).returncode == 0
    assert len(pb.Dataset(tmp_path / "games")) == 10


def test_nor_does_a_warning(tmp_path):
    for games in (1, 2):
        pb.selfplay(tmp_path, games=games)
    min(files_in(tmp_path)).unlink()
    result = shell(f"{COMMAND} show . 2>/dev/full", tmp_path)
    assert (result.returncode, "1 of 2 (unfinished)" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("selfplay --games 1 --out '~nobodyx'", "no home folder ~nobodyx"),
        ("tournament random greedy --out '~nobodyx/a'", "no home folder ~nobodyx"),
        ("show - <&-", "standard input is closed"),
        ("analyse - <&-", "standard input is closed"),
        ("play <&-", "standard input is closed"),
    ],
)
def test_a_mistake_gives_one_message(tmp_path, line, why):
    result = shell(f"{COMMAND} {line}", tmp_path)
    assert (result.returncode, result.stderr.count("\n"), why in result.stderr) == (1, 1, True)
    assert not list(files_in(tmp_path))


@pytest.mark.parametrize("redirection", ["", "2>&-", ">&-"])
def test_play_goes_on_and_saves(tmp_path, redirection):
    result = shell(f"{COMMAND} play {redirection}", tmp_path, input="h11\nsave ~nobodyx/a.txt\n")
    assert (result.returncode, result.stderr) == (0, "")
    assert redirection == ">&-" or "no home folder ~nobodyx" in result.stdout
    assert len(pb.Game.load(tmp_path / "phutball-game-1.txt").moves) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
def test_names_that_the_terminal_cannot_show_are_replaced(tmp_path, encoding):
    (tmp_path / "game.txt").write_text('[Red "棋士"]\nh11', "utf-8")
    result = shell(f"PYTHONIOENCODING={encoding} {COMMAND} show game.txt", tmp_path)
    assert (result.returncode, '[Red "??"]' in result.stdout, "1. h11" in result.stdout) == (
        0,
        True,
        True,
    )


def test_a_file_that_is_not_text_gets_one_message(tmp_path):
    (tmp_path / "picture").write_bytes(bytes(range(256)))
    result = shell(f"{COMMAND} show picture", tmp_path)
    assert result.stderr.startswith("Error: picture: this is not text")
    assert result.stderr.count("\n") == 1
