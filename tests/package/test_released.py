"""What was released stays: seeded play, the public surface, and folders that can be extended."""

import os
import pickle
import shutil

import duckdb
import phutball as pb
import pins
import polars
import pyarrow.parquet as pq
import pytest
import without_torch
from helpers import HERE, files_in, with_lists
from phutball.datasets.dataset import games_of
from phutball.datasets.shard import FORMAT, Shard

RUNS, DIGESTS = pins.seeded_runs(), pins.pinned_digests()
FIELD = ["level:17", "level:3", "random", "alphabeta:depth=2"]


@pytest.mark.parametrize("name", RUNS | DIGESTS)
def test_seeded_play(name):
    """A yardstick's digest never changes. Another player's changes with its play version."""
    assert pins.digest(RUNS[name]()) == DIGESTS[name]


def test_the_public_surface_is_that_of_its_snapshot():
    """`python tests/pins.py` takes a new one."""
    with without_torch.stable_baselines3():
        surface = pins.public_surface()
    assert pins.pinned_surface() - surface == set(), (
        "a break needs its upgrade step in CHANGELOG.md"
    )
    assert surface - pins.pinned_surface() == set()


def extend_selfplay(out):
    return pb.selfplay(out, games=30, rules="7x5,must-continue", opening=1, seed=2)


def extend_searched(out):
    return pb.selfplay(out, games=9, red="alphabeta:depth=2", rules="7x5", opening=2, seed=3)


def extend_tournament(out):
    return pb.tournament(FIELD, games=6, rules="9x7", max_turns=30, seed=5, out=out).data


@pytest.mark.parametrize(
    ("sample", "extend"),
    [
        ("dataset-1-selfplay", extend_selfplay),
        ("dataset-1-tournament", extend_tournament),
        ("dataset-2-selfplay", extend_searched),
    ],
)
def test_a_released_folder_can_be_extended(sample, extend, tmp_path):
    folder = shutil.copytree(HERE / "samples" / sample, tmp_path / sample)
    opened, expected = pb.Dataset(folder), extend(None).table()
    before, pickled = opened.table(), pickle.dumps([opened, opened[::-1]])
    extended = extend(folder).table()
    assert extended[: len(before)] == before != extended
    assert extended[len(before) :] == expected[len(before) :]
    # Version 1 had no search values.
    assert extended.drop_columns("search_values") == expected.drop_columns("search_values")
    assert opened.table() == pickle.loads(pickled)[0].table() == before
    assert {Shard.open(path).version for path in files_in(folder)} == {FORMAT}
    expected = extended
    assert with_lists(pq.read_table(folder).to_pylist()) == expected.to_pylist()
    assert with_lists(polars.read_parquet(folder).to_dicts()) == expected.to_pylist()
    found = duckdb.sql(f"select game, actions from '{folder}/*.parquet' order by game").fetchall()
    assert found == [(row["game"], row["actions"]) for row in expected.to_pylist()]


def test_a_released_match_from_given_starts_goes_on_as_it_began(tmp_path):
    folder = shutil.copytree(HERE / "samples" / "dataset-2-starts", tmp_path / "games")
    starts = ["9x7 d4", "9x7 d5", "9x7 d6"]
    with pytest.warns(UserWarning, match="drew each start at random, and added 4 men"):
        data = pb.match("greedy", "level:9", games=8, start=starts, out=folder).data
    assert (games_of(data).played, {(game.positions[0].board == 1).sum() for game in data}) == (
        4,
        {4},
    )
    with pytest.raises(ValueError, match="opening is 4, not 0"):
        pb.match("greedy", "level:9", games=8, start=starts, opening=0, out=folder)


def test_a_folder_is_not_migrated_only_to_be_read(tmp_path):
    folder = shutil.copytree(HERE / "samples" / "dataset-1-tournament", tmp_path / "games")
    before = {path: path.read_bytes() for path in files_in(folder)}
    pb.tournament(FIELD, games=2, rules="9x7", max_turns=30, seed=5, out=folder)
    assert {path: path.read_bytes() for path in files_in(folder)} == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a forked child")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("step", range(5))
def test_a_kill_during_a_migration_harms_nothing(step, tmp_path):
    """The child dies at one of the syncs that come before and after each file is replaced."""
    folder = shutil.copytree(HERE / "samples" / "dataset-1-tournament", tmp_path / "games")
    before, syncs = pb.Dataset(folder).table(), iter(range(99))
    if not (child := os.fork()):
        os.fsync = lambda _: next(syncs) == step and os._exit(9)
        extend_tournament(folder)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert pb.Dataset(folder).table() == before
    assert pq.read_table(folder)["actions"].to_pylist() == before["actions"].to_pylist()
    assert extend_tournament(folder).table()[: len(before)] == before
    assert {Shard.open(path).version for path in files_in(folder)} == {FORMAT}


def test_a_new_play_version_stops_only_that_players_folders(tmp_path, monkeypatch):
    searched = {"player": "mcts:simulations=2", "rules": "5x5"}
    pb.selfplay(tmp_path / "mcts", games=1, **searched)
    folder = shutil.copytree(HERE / "samples" / "dataset-1-tournament", tmp_path / "yardsticks")
    monkeypatch.setattr(pb.players.Mcts, "_play_version", 99)
    assert len(extend_tournament(folder)) == 36
    with pytest.raises(ValueError, match=r"mcts played differently \(play version \d, not 99"):
        pb.selfplay(tmp_path / "mcts", games=2, **searched)
    for games in (1, 2):
        assert len(pb.selfplay(tmp_path / "new", games=games, **searched)) == games


def test_level_17_has_20000_nodes():
    assert pb.players.parse("level:17").analyse("h10").nodes == 20_000
