"""`Dataset.save`."""

import errno
import os
import shutil
import warnings
from pathlib import Path

import phutball as pb
import polars
import pyarrow.parquet as pq
import pytest
from helpers import HERE, cli, files_in
from phutball.datasets import saving
from phutball.datasets.dataset import games_of
from phutball.datasets.sharding import sharded

JOB = {"player": "random", "rules": "5x3"}


@pytest.fixture(autouse=True)
def small_shards(shard_by):
    shard_by(games=100)


def sizes(folder):
    return [pq.read_metadata(path).num_rows for path in sorted(files_in(folder))]


def test_a_whole_job_is_compacted_and_can_go_on(tmp_path):
    with sharded(games=16):
        pb.selfplay(tmp_path / "many", games=250, **JOB)
    (tmp_path / "many" / "games-000000000112.parquet").unlink()
    with warnings.catch_warnings(action="ignore"):
        saved = pb.Dataset(tmp_path / "many").save(tmp_path / "deep" / "few")
    assert (sizes(tmp_path / "deep" / "few"), "234 of 250" in repr(saved)) == (
        [100, 12, 100, 22],
        True,
    )
    resumed = pb.selfplay(tmp_path / "deep" / "few", games=260, **JOB)
    assert (resumed.table(), games_of(resumed).played) == (
        pb.selfplay(games=260, **JOB).table(),
        26,
    )


def test_saving_brings_a_folder_of_format_1_up_to_date(tmp_path):
    old = pb.Dataset(HERE / "samples" / "dataset-1-tournament")
    assert old.save(tmp_path).table() == old.table()
    assert "search_values" in pq.read_table(tmp_path).column_names


def test_a_choice_of_games_is_numbered_anew_and_stands_alone(tmp_path, monkeypatch):
    first = pb.selfplay(tmp_path / "a", games=150, **JOB)
    both = pb.Dataset.concat([first[20:], pb.selfplay(games=90, seed=1, **JOB)])
    games, folder = list(both), tmp_path / "window"
    folder.mkdir()
    monkeypatch.chdir(folder)
    both.save(".")
    shutil.rmtree(tmp_path / "a")
    assert (list(pb.Dataset(".")), sizes(folder)) == (games, [100, 100, 20])
    stored = polars.read_parquet(folder)
    assert stored["game"].to_list() == list(range(220))
    assert (stored["source_game"][0], stored["source_job"].n_unique()) == (20, 2)
    assert list(pb.Dataset(folder).save(tmp_path / "again")) == games
    assert cli("show", folder).stdout.startswith("games      220 on 5x3\nplayers    random\n")
    with pytest.raises(ValueError, match="no job can add to it"):
        pb.selfplay(folder, games=300, **JOB)
    shutil.copy(max(files_in(tmp_path / "again")), folder)
    with pytest.raises(ValueError, match="belongs to another job"):
        pb.Dataset(folder)
    max(files_in(folder)).unlink()
    with pytest.warns(UserWarning, match="200 of 220 games. Some shards are missing"):
        pb.Dataset(folder)


def test_long_games_make_shards_of_fewer(tmp_path, shard_by):
    shard_by(bytes=10_000)
    data = pb.selfplay(games=100, player="random")
    assert data.save(tmp_path).table() == data.table()
    assert all(10 < size < 40 for size in sizes(tmp_path)[:-1]), sizes(tmp_path)
    assert len(sizes(tmp_path)) > 2


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_leaves_nothing(tmp_path, monkeypatch, exists, failure):
    data, folder, written = pb.selfplay(games=250, **JOB), tmp_path / "out", []
    if exists:
        folder.mkdir()

    def write(paths, content):
        assert not list(folder.glob("*.parquet"))
        if len(written) == 2:
            raise failure
        written.append(paths[0].write_bytes(content))

    monkeypatch.setattr(saving, "write_new", write)
    with pytest.raises(type(failure)):
        data.save(folder)
    assert list(tmp_path.rglob("*")) == [folder] * exists


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_while_the_shards_come_into_view_leaves_nothing(tmp_path, monkeypatch, failure):
    data, rename = pb.selfplay(games=250, **JOB), Path.rename

    def rename_two(path, target):
        rename(path, target)
        if len(list(tmp_path.glob("*.parquet"))) == 2:
            raise failure

    monkeypatch.setattr(Path, "rename", rename_two)
    with pytest.raises(type(failure)):
        data.save(tmp_path)
    assert not list(files_in(tmp_path))


def test_it_replaces_nothing(tmp_path):
    data = pb.selfplay(tmp_path / "a", games=20, **JOB)
    before = {path: os.stat(path) for path in tmp_path.rglob("*.parquet")}  # noqa: PTH116
    with pytest.raises(ValueError, match="saving replaces nothing"):
        data[:5].save(tmp_path / "a")
    with pytest.raises(ValueError, match="is a file"):
        data.save(min(before))
    with pytest.raises(ValueError, match="no games to save"):
        data[:0].save(tmp_path / "b")
    assert {path: path.stat() for path in tmp_path.rglob("[!.]*.*")} == before
