"""Policies that are read from their pages are those that pyarrow reads."""

import random

import numpy as np
import phutball as pb
import pyarrow.parquet as pq
import pytest
from helpers import flat, rows_of
from phutball import _native
from phutball._data import pages, shard
from phutball.players import Mcts


def uneven(batch):
    rng = np.random.default_rng(len(batch))
    return rng.standard_normal(batch.action_masks.shape), np.zeros(len(batch))


def one_action(batch):
    logits, values = flat(batch)
    return logits - 2000 * np.arange(logits.shape[1]), values


JOBS = {
    "flat": {"player": Mcts(flat, simulations=1), "rules": "25x25", "max_turns": 12},
    "uneven": {"player": Mcts(uneven, simulations=2, version="1"), "max_turns": 20},
    "in runs": {"player": Mcts(one_action, simulations=1), "rules": "9x7", "max_turns": 1},
    "sharp": {"red": "mcts:simulations=4", "blue": "random", "rules": "5x2"},
}


@pytest.fixture(params=JOBS.values(), ids=JOBS)
def games(request):
    """With games that have no search among them, and a long run of such."""
    searched = pb.selfplay(games=30, **request.param)
    plain = pb.selfplay(games=30, rules=searched.rules, max_turns=20)
    order = [*random.Random(0).sample(range(40), 40), *range(40, 60)]
    return pb.Dataset.concat([searched, plain])[order]


def read(monkeypatch, data):
    """Its rows, and whether the pages served each time that they were tried."""
    served, read_entries = [], pages.read_entries

    def noted(*arguments):
        entries = read_entries(*arguments)
        served.append(entries is not None)
        return entries

    with monkeypatch.context() as patch:
        patch.setattr(pages, "read_entries", noted)
        rows = rows_of(data.batches(100, shuffle=True, mirror=True))
        patch.setattr(pages, "read_entries", lambda *_: None)
        assert rows == rows_of(data.batches(100, shuffle=True, mirror=True))
    return rows, set(served)


def write_with(monkeypatch, **changes):
    writer = pq.ParquetWriter
    monkeypatch.setattr(pq, "ParquetWriter", lambda *a, **options: writer(*a, **options | changes))


@pytest.mark.parametrize("small", [False, True])
def test_pages_serve_for_what_is_written_here(games, small, tmp_path, monkeypatch):
    if small:
        monkeypatch.setattr(shard, "_GROUP_ACTIONS", 60)
        write_with(monkeypatch, data_page_size=100, write_batch_size=50)
    data = games.save(tmp_path)
    assert read(monkeypatch, data)[1] == {True}
    assert read(monkeypatch, data[[*range(1, 60, 7), 8]])[1] <= {True}


@pytest.mark.parametrize(
    "changes",
    [
        {"data_page_version": "1.0"},
        {"use_dictionary": False},
        {"compression": "snappy", "compression_level": None},
    ],
)
def test_other_pages_are_left_to_pyarrow(games, changes, tmp_path, monkeypatch):
    expected = read(monkeypatch, games.save(tmp_path / "usual"))[0]
    write_with(monkeypatch, **changes)
    assert read(monkeypatch, games.save(tmp_path / "other")) == (expected, {False})


def test_any_bytes_are_read_or_refused():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(20_000):
        page = rng.integers(rng.choice([12, 256]), size=rng.integers(40), dtype=np.uint8)
        entries, count = _native.Entries(50), int(rng.integers(60))
        if was_read := entries.add_actions(page, count, rng.bytes(rng.integers(50))):
            assert entries.lengths == (count, 0)
        outcomes.add(was_read)
    assert outcomes == {True, False}
