"""Jobs that are killed, extended or run twice, and folders that come to harm."""

import errno
import fcntl
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import warnings

import phutball as pb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import cli, files_in, last_legal, rewrite
from phutball.datasets.dataset import games_of
from phutball.datasets.shard import Shard
from phutball.players import Policy

JOB = {"games": 500, "player": "random", "rules": "5x5"}


@pytest.fixture(autouse=True)
def small_shards(shard_by):
    shard_by(games=100)


@pytest.fixture
def shards(tmp_path):
    pb.selfplay(tmp_path, **JOB)
    return sorted(files_in(tmp_path))


def contents(folder):
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in files_in(folder)}


def test_kills_at_random_moments_lose_nothing(tmp_path):
    code = (
        "import sys, phutball as pb, phutball.datasets.sharding as sharding\n"
        "pb.selfplay; sharding.SHARDING.set(sharding.Sharding(games=100))\n"
        "print(flush=True); pb.selfplay(sys.argv[1], games=40_000, player='random', rules='5x5')"
    )
    rng, counts = random.Random(0), set()
    for _ in range(4):
        with subprocess.Popen(
            [sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE
        ) as child:
            child.stdout.readline()
            time.sleep(0.1 + 0.2 * rng.random())
            child.kill()
        counts.add(pq.read_table(tmp_path).num_rows)
    assert min(counts) < 40_000
    whole = JOB | {"games": 40_000}
    assert pb.selfplay(tmp_path, **whole).table() == pb.selfplay(**whole).table()
    assert {path.suffix for path in files_in(tmp_path)} == {".parquet"}


def test_only_what_is_missing_is_played(tmp_path, shards):
    expected = pb.Dataset(tmp_path).table()
    shards[1].unlink(), shards[4].unlink()
    kept = contents(tmp_path)
    with pytest.warns(UserWarning, match="unfinished: it holds 300 of 500"):
        assert "unfinished" in repr(pb.Dataset(tmp_path))
    assert "300 of 500 (unfinished)" in cli("show", tmp_path).stdout
    data = pb.selfplay(tmp_path, **JOB, threads=1)
    assert (data.table(), games_of(data).played) == (expected, 200)
    assert kept.items() < contents(tmp_path).items()


def test_more_games_extend_a_dataset(tmp_path):
    for games in (30, 130, 30, 333):
        data = pb.selfplay(tmp_path, **JOB | {"games": games})
    assert data.table() == pb.selfplay(**JOB | {"games": 333}).table()
    assert pq.read_table(tmp_path)["game"].to_pylist() == list(range(333))


def test_extending_reads_only_the_shards_that_are_new_or_changed(tmp_path, shards, monkeypatch):
    time.sleep(0.05)  # A file that has only just been written is always read.
    pb.selfplay(tmp_path, **JOB)
    opened, open_shard = [], Shard.open
    monkeypatch.setattr(Shard, "open", lambda path: opened.append(path) or open_shard(path))
    pb.selfplay(tmp_path, **JOB | {"games": 501})
    assert [path.name for path in opened] == ["games-000000000500.parquet"]
    before, data = shards[0].stat(), shards[0].read_bytes()
    shards[0].write_bytes(data[:20] + bytes([data[20] ^ 1]) + data[21:])
    os.utime(shards[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.05)
    with pytest.raises(ValueError, match="has been altered"):
        pb.selfplay(tmp_path, **JOB)


def test_show_finds_a_game_by_its_number(tmp_path, shards):
    expected = pb.Dataset(tmp_path)[200].text
    shards[1].unlink()
    assert cli("show", tmp_path, "--game", 200).stdout.startswith(expected)
    for number, shown in [(499, '[Game "499"]'), (-1, '[Game "499"]'), (0, '[Game "0"]')]:
        assert shown in cli("show", tmp_path, "--game", number).stdout
    for number, why in [(100, "game 100 is missing"), (500, "0 to 499"), (-401, "0 to 499")]:
        assert why in cli("show", tmp_path, "--game", number).stderr


def test_tournaments_resume_and_extend(tmp_path):
    field = ["random", "greedy", "level:1"]
    pb.tournament(field, games=40, out=tmp_path, rules="7x5")
    min(files_in(tmp_path)).unlink()
    resumed = pb.tournament(field, games=60, out=tmp_path, rules="7x5")
    assert resumed.standings == pb.tournament(field, games=60, rules="7x5").standings


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"seed": 1}, "seed is 0, not 1"),
        ({"rules": "5x4"}, "rules is '5x5', not '5x4'"),
        ({"blue": "greedy"}, r"players is \['random'\], not \['random', 'greedy'\]"),
        ({"player": Policy(last_legal)}, "policy:fn=last_legal"),
        ({"start": ["c2", "c3"] * 5}, "start is .* not '10 positions with SHA-256"),
        ({"opening": 1}, "opening is 0, not 1"),
        ({"max_turns": 9}, "max_turns is 1000, not 9"),
    ],
)
def test_other_settings_are_refused(tmp_path, shards, change, why):
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=why):
        pb.selfplay(tmp_path, **JOB | {"games": 600} | change)
    assert contents(tmp_path) == before


def test_a_second_job_is_refused_from_any_process(tmp_path, tmp_path_factory):
    refusals = []

    def intruding(batch):
        if not refusals:
            shutil.copytree(tmp_path, tmp_path_factory.mktemp("backup"), dirs_exist_ok=True)
            with pytest.raises(ValueError, match="another job is writing"):
                pb.selfplay(tmp_path, games=1)
            command = [
                sys.executable,
                "-m",
                "phutball",
                "selfplay",
                "--games=1",
                f"--out={tmp_path}",
            ]
            refusals.append(subprocess.run(command, capture_output=True, text=True).stderr)
        return last_legal(batch)

    assert len(pb.selfplay(tmp_path, games=5, player=Policy(intruding), rules="5x5")) == 5
    assert "another job is writing" in refusals[0]


def test_a_forked_worker_does_not_hold_the_lock_after_its_job_is_killed(tmp_path):
    code = (
        "import os, sys, phutball as pb\n"
        "def act(batch):\n"
        "    if not os.fork():\n"
        "        print(flush=True); sys.stdin.read()\n"
        "    os._exit(0)\n"
        "pb.selfplay(sys.argv[1], games=1, player=pb.players.Policy(act))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as job_with_worker:
        assert job_with_worker.stdout.readline() == b"\n"
        job_with_worker.wait()
        assert len(pb.selfplay(tmp_path, games=1)) == 1


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, 524])
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch, number):
    def unsupported(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with pytest.raises(OSError, match="has no file locks"):
        pb.selfplay(tmp_path, games=1)
    assert not list(files_in(tmp_path))


def foreign(path):
    pb.selfplay(path.parent / ".other", **JOB, seed=1)
    shutil.copy(path.parent / ".other" / path.name, path)


def edited(path):
    table = pq.read_table(path)
    pq.write_table(table.slice(1), path)


@pytest.mark.parametrize(
    ("harm", "why"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (edited, "altered"),
        (lambda path: shutil.copy(path, path.with_stem("copy")), "both hold game 200"),
        (lambda path: pq.write_table(pa.table({"x": [1]}), path), "not a phutball shard"),
        (foreign, "another job .* seed is 1, not 0"),
        (
            lambda path: path.write_bytes(
                path.read_bytes().replace(b'"format": 3', b'"format": 4')
            ),
            "Upgrade",
        ),
    ],
)
def test_damage_names_the_file_and_the_cure(tmp_path, shards, harm, why):
    harm(shards[2])
    for call in (lambda: pb.Dataset(tmp_path), lambda: pb.selfplay(tmp_path, **JOB)):
        with pytest.raises(ValueError, match=why) as caught:
            call()
        assert shards[2].name in str(caught.value)


def test_every_altered_byte_is_found(tmp_path):
    data = pb.selfplay(tmp_path, **JOB | {"games": 3})
    (path,) = files_in(tmp_path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with pytest.raises(ValueError, match=path.name):
            pb.Dataset(tmp_path)
    with pytest.raises(ValueError, match="changed since"):
        data.table()


def test_a_game_that_does_not_replay_names_its_file_and_number(tmp_path, shards):
    rewrite(shards[1], "actions", 7, [33])
    data = pb.Dataset(tmp_path)
    for call in (lambda: data[107], lambda: list(data.batches(64, shuffle=True))):
        with pytest.raises(
            ValueError, match=f"{shards[1].name}: game 107 does not replay: action 33"
        ):
            call()


def test_files_that_systems_drop_do_no_harm(tmp_path, shards):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._" + shards[0].name, "notes.txt"):
        (tmp_path / name).write_bytes(b"\0junk")
    with warnings.catch_warnings(action="error"):
        assert len(pb.Dataset(tmp_path)) == 500
    assert len(pb.selfplay(tmp_path, **JOB | {"games": 501})) == 501


@pytest.mark.parametrize("threads", [1, 2])
def test_a_full_disk_leaves_the_finished_shards_whole(tmp_path, shards, monkeypatch, threads):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(
        OSError, match=r"No space left on device\. The finished shards are whole"
    ) as caught:
        pb.selfplay(tmp_path, **JOB | {"games": 900}, threads=threads)
    assert (caught.value.errno, contents(tmp_path)) == (errno.ENOSPC, before)


def test_a_read_only_folder_is_a_clear_error():
    # Root may write anywhere, so the child gives that up once it has loaded what it needs.
    code = (
        f"import os, sys, phutball as pb; pb.selfplay(sys.argv[1], **{JOB})\n"
        "os.chmod(sys.argv[1], 0o555); os.getuid() or os.setuid(65534)\n"
        f"pb.selfplay(sys.argv[1], **{JOB | {'games': 600}})"
    )
    with tempfile.TemporaryDirectory() as out:
        result = subprocess.run([sys.executable, "-c", code, out], capture_output=True, text=True)
        assert f"cannot write to {out}: Permission denied" in result.stderr
        assert len(pb.Dataset(out)) == 500


def test_a_folder_without_games(tmp_path):
    with pytest.raises(ValueError, match="holds no games"):
        pb.Dataset(tmp_path)
    with pytest.raises(FileNotFoundError):
        pb.Dataset(tmp_path / "absent")
    with pytest.raises(ValueError, match="local or mounted"):
        pb.selfplay("s3://bucket/games", games=1)
