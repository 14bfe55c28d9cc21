"""Files appear whole, and new ones replace nothing."""

import errno
import fcntl
import os
import signal
import subprocess
import sys

import phutball as pb
import polars
import pytest
from helpers import files_in
from phutball._support import files


def refuse(*_, **__):
    raise OSError(errno.EPERM, os.strerror(errno.EPERM))


@pytest.fixture(params=["unnamed files", "hard links", "neither"])
def file_system(request, monkeypatch):
    if request.param == "hard links":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    elif request.param == "neither":
        monkeypatch.setattr(os, "link", refuse)


@pytest.mark.usefixtures("file_system")
def test_a_new_file_takes_the_first_free_name(tmp_path, monkeypatch):
    taken, dangling, raced, free = paths = [tmp_path / name for name in "abcd"]
    taken.write_text("mine")
    dangling.symlink_to(tmp_path / "elsewhere")
    monkeypatch.setattr(os, "fsync", lambda _: raced.write_text("theirs"))
    assert files.write_new(paths, b"new") == free
    assert [path.read_text() for path in (taken, raced, free)] == ["mine", "theirs", "new"]
    assert sorted(files_in(tmp_path)) == paths
    assert free.stat().st_mode == taken.stat().st_mode
    with pytest.raises(ValueError, match="a exists already"):
        files.write_new([taken], b"")


@pytest.mark.usefixtures("file_system")
@pytest.mark.parametrize("moved", [1, 2])
def test_a_renamed_shard_is_not_overwritten(tmp_path, moved):
    for games in (10, 20, 30):
        expected = pb.selfplay(tmp_path, games=games, rules="7x5").table()
    shards = sorted(files_in(tmp_path))
    kept = shards[moved].replace(shards[0]).read_bytes()
    assert pb.selfplay(tmp_path, games=30, rules="7x5").table() == expected
    assert shards[0].read_bytes() == kept


@pytest.mark.parametrize("unnamed", [True, False])
@pytest.mark.parametrize("number", [errno.EEXIST, errno.EIO])
def test_a_link_that_is_made_but_reports_an_error(tmp_path, monkeypatch, unnamed, number):
    def link_and_fail(*paths, link=os.link, **options):
        link(*paths, **options)
        raise OSError(number, os.strerror(number))

    if not unnamed:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr(os, "link", link_and_fail)
    assert files.write_new([tmp_path / "a", tmp_path / "b"], b"new") == tmp_path / "a"
    assert [path.read_bytes() for path in files_in(tmp_path)] == [b"new"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has unnamed files")
def test_a_kill_during_a_write_leaves_a_folder_that_polars_reads(tmp_path):
    pb.selfplay(tmp_path, games=10)
    code = (
        "import os, stat, sys, phutball as pb\n"
        "os.fsync = lambda file: stat.S_ISREG(os.fstat(file).st_mode) and os.kill(os.getpid(), 9)\n"
        "pb.selfplay(sys.argv[1], games=20)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == -signal.SIGKILL
    assert polars.read_parquet(tmp_path)["game"].to_list() == list(range(10))


@pytest.mark.parametrize("failure", [None, errno.ENOTSUP, errno.EIO])
def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch, failure):
    asked = []

    def control(descriptor, command):
        asked.append((os.fstat(descriptor).st_ino, command))
        if failure:
            raise OSError(failure, os.strerror(failure))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    if failure == errno.EIO:
        with pytest.raises(OSError, match="Input/output error"):
            pb.selfplay(tmp_path, games=1)
        assert not list(files_in(tmp_path))
    else:
        pb.selfplay(tmp_path, games=1)
        assert {(path.stat().st_ino, 51) for path in (tmp_path, *files_in(tmp_path))} <= set(asked)
