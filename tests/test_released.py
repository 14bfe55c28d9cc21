"""What was released stays: seeded play, the public surface, and folders that can be extended."""

import shutil

import duckdb
import phutball as pb
import pins
import polars
import pyarrow.parquet as pq
import pytest
import without_torch
from helpers import HERE

RUNS, DIGESTS = pins.seeded_runs(), pins.pinned_digests()
FIELD = ["level:17", "level:3", "random", "alphabeta:depth=2"]


@pytest.mark.parametrize("name", RUNS | DIGESTS)
def test_seeded_play(name):
    """A yardstick's digest never changes. Another player's changes with its play version."""
    assert pins.digest(RUNS[name]()) == DIGESTS[name]


def test_the_public_surface_only_grows():
    with without_torch.stable_baselines3():
        surface = pins.public_surface()
    assert pins.pinned_surface() - surface == set(), "these were released, and must stay"
    assert surface - pins.pinned_surface() == set(), "pin these with: python tests/pins.py"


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
    before = {path: path.read_bytes() for path in folder.iterdir()}
    stored, expected = len(pb.Dataset(folder)), extend(None).table()
    extended = extend(folder).table()
    if sample.startswith("dataset-1"):  # It stays in its format, which has no search values.
        assert extended["search_values"].null_count == len(extended)
        extended, expected = (table.drop_columns("search_values") for table in (extended, expected))
    assert extended == expected
    assert stored < len(expected)
    assert all(path.read_bytes() == data for path, data in before.items())
    assert pq.read_table(folder).to_pylist() == expected.to_pylist()
    assert polars.read_parquet(folder).to_dicts() == expected.to_pylist()
    found = duckdb.sql(f"select game, actions from '{folder}/*.parquet' order by game").fetchall()
    assert found == [(row["game"], row["actions"]) for row in expected.to_pylist()]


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
