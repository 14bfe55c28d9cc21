"""`solve(checkpoint=)`."""

import os
import pickle
import random
import re
import shutil

import phutball as pb
import pytest
from helpers import HERE, assert_ctrl_c_stops, cli, sealed
from phutball import tactics
from phutball.tactics import checkpoint


@pytest.fixture
def path(tmp_path):
    return tmp_path / "My Board.proving"


def patterns(text, path, **options):
    """Those of a search that runs out."""
    with pytest.raises(pb.BudgetError) as error:
        tactics.solve(text, checkpoint=path, **{"max_nodes": 1, "threads": 1} | options)
    return int(re.search(r"(\d+) patterns", str(error.value))[1])


def in_parts(text, path, nodes, threads=1):
    for calls in range(1, 300):
        try:
            return tactics.solve(text, max_nodes=nodes, checkpoint=path, threads=threads), calls
        except pb.BudgetError:
            pass
    return pytest.fail("it made no headway")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("text", "winner"), [("11x9", "red"), ("11x7,must-continue", "red"), ("11x9 red e4", "blue")]
)
def test_the_same_call_goes_on_until_it_has_a_proof(text, winner, threads, path):
    proof, calls = in_parts(text, path, 20_000, threads)
    proof.check()
    assert (proof.winner, calls > 3) == (winner, True)
    again, calls = in_parts(text, path, 20_000, threads)
    assert (again.winner, calls) == (winner, 1)
    assert list(path.parent.iterdir()) == [path]


def test_saving_changes_no_proof(path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    kept, plain = (tactics.solve("11x11", threads=1, checkpoint=file) for file in (path, None))
    assert pickle.dumps(kept) == pickle.dumps(plain)


@pytest.mark.parametrize("threads", [1, 2])
def test_it_is_saved_while_it_runs(threads, path, monkeypatch):
    files, write = [], checkpoint.write_atomically
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    monkeypatch.setattr(checkpoint, "SHARE", 1)
    monkeypatch.setattr(checkpoint, "write_atomically", lambda _, file: files.append(file))
    last = patterns("15x15", path, max_nodes=1_500_000, threads=threads)
    counts = []
    for file in files[:3] + files[-1:]:
        write(path, file)
        counts.append(patterns("15x15", path))
    assert (counts[0], counts[-1], counts) == (0, last, sorted(counts))
    assert len(files) > 3


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_saves_it(threads, path):
    call = f"pb.tactics.solve('15x15', seconds=600, threads={threads}, checkpoint={str(path)!r})"
    assert_ctrl_c_stops("pb.tactics.solve('5x5')", call)
    assert patterns("15x15", path) > 0


@pytest.mark.parametrize("other", ["11x11", "11x9 blue e6", "11x9,must-continue", "11x9 e6 men a1"])
def test_that_of_another_position_is_refused_and_kept(other, path):
    patterns("11x9", path, max_nodes=5000)
    file = path.read_bytes()
    with pytest.raises(
        ValueError, match=r"Board\.proving is .* another position, 11x9 red ball e6"
    ):
        tactics.solve(other, checkpoint=path)
    assert path.read_bytes() == file


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file[:7], "is damaged or cut short"),
        (lambda file: file[:-1], "is damaged or cut short"),
        (lambda file: file + b"\n", "is damaged or cut short"),
        (lambda file: file[:99] + bytes([file[99] ^ 1]) + file[100:], "is damaged"),
        (lambda file: sealed(file[:-9]), "is damaged"),
        (lambda file: sealed(file[:16] + b"\2" + file[17:-4]), "is .* version 2.*upgrade"),
        (lambda file: b"1. h11 g9\n", "is not the checkpoint of a proof"),
        (lambda file: bytes(3 << 20), "has 3 MB.*max_megabytes=2"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_kept(spoil, words, path):
    patterns("11x9", path, max_nodes=5000)
    path.write_bytes(file := spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=rf"Board\.proving {words}"):
        tactics.solve("11x9", checkpoint=path, max_megabytes=2)
    assert path.read_bytes() == file


def test_damage_that_the_checksum_misses_gives_no_false_proof(path):
    patterns("9x7", path, max_nodes=1200)
    body, rng, ends = path.read_bytes()[:-4], random.Random(0), set()
    for _ in range(400):
        spoiled = bytearray(body)
        spoiled[rng.randrange(len(body))] ^= 1 << rng.randrange(4)
        path.write_bytes(sealed(spoiled))
        try:
            proof = tactics.solve("9x7", checkpoint=path, max_nodes=100_000, threads=1)
        except ValueError as error:
            ends.add("checked" if "the proof is wrong" in str(error) else "refused")
        else:
            proof.check()
            ends.add(proof.winner)
    assert ends == {"refused", "checked", "red"}


def test_the_work_of_one_position_proves_nothing_of_another(path):
    tactics.solve("9x7 red d3", checkpoint=path)
    path.write_bytes(sealed(path.read_bytes()[:-4].replace(b"red ball d3", b"red ball d5")))
    assert tactics.solve("9x7", checkpoint=path).winner == "red"


def test_a_bad_path_or_option_is_refused_before_any_work(path, tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        tactics.solve("19x15", seconds=600, checkpoint=tmp_path / "nowhere" / "file")
    with pytest.raises(TypeError, match="checkpoint must be the path of a file"):
        tactics.solve("19x15", checkpoint=True)
    for position, options in [("19x15", {"threads": 0}), ("h19", {})]:
        with pytest.raises(ValueError, match=r"threads must be|game is over"):
            tactics.solve(position, checkpoint=path, **options)
    assert not path.exists()
    if hasattr(os, "mkfifo"):
        os.mkfifo(path)
    for other in (tmp_path, *tmp_path.iterdir()):
        with pytest.raises(ValueError, match="is not a file"):
            tactics.solve("19x15", checkpoint=other)


def test_an_empty_file_is_a_new_search(path):
    path.touch()
    assert patterns("11x9", path, max_nodes=5000) == patterns("11x9", path) > 0


def test_version_1(path):
    shutil.copy(HERE / "samples" / "checkpoint-1.proving", path)
    assert patterns("11x9", path) == 58
    assert tactics.solve("11x9", checkpoint=path).winner == "red"


def test_the_command(path):
    result = cli("solve", "11x9", "--checkpoint", path, "--max-nodes", 5000)
    assert (result.exit_code, patterns("11x9", path) > 0) == (1, True)
    assert "red wins within" in cli("solve", "11x9", "--checkpoint", path).stdout
    assert "another position" in cli("solve", "9x7", "--checkpoint", path).stderr
    assert "--turns" in cli("solve", "11x9", "--turns", 3, "--checkpoint", path).stderr
