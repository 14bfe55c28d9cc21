"""What was released stays: seeded play, the public surface, and folders that can be extended."""

import shutil

import duckdb
import phutball as pb
import pins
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


def extend_tournament(out):
    return pb.tournament(FIELD, games=6, rules="9x7", max_turns=30, seed=5, out=out).data


@pytest.mark.parametrize(
    ("sample", "extend"),
    [("dataset-1-selfplay", extend_selfplay), ("dataset-1-tournament", extend_tournament)],
)
def test_a_released_folder_can_be_extended(sample, extend, tmp_path):
    folder = shutil.copytree(HERE / "samples" / sample, tmp_path / sample)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    stored, expected = len(pb.Dataset(folder)), extend(None).table()
    assert extend(folder).table() == expected
    assert stored < len(expected)
    assert all(path.read_bytes() == data for path, data in before.items())
    assert pq.read_table(folder).to_pylist() == expected.to_pylist()
    found = duckdb.sql(f"select game, actions from '{folder}/*.parquet' order by game").fetchall()
    assert found == [(row["game"], row["actions"]) for row in expected.to_pylist()]
