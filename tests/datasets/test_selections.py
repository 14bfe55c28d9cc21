"""Slices, masks, splits and joins of datasets, and everything that reads them."""

import collections
import dataclasses
import pickle
import random
import shutil

import numpy as np
import pandas as pd
import phutball as pb
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from helpers import HERE, files_in, rows_of
from phutball.datasets import shard
from phutball.datasets.dataset import games_of
from phutball.datasets.sharding import sharded

OPTIONS = {"rules": "7x5", "max_turns": 12, "opening": 5}


@pytest.fixture(scope="module", autouse=True)
def small_shards():
    with sharded(games=70, group_actions=200):
        yield


@pytest.fixture(scope="module")
def data(small_shards, tmp_path_factory):
    out = tmp_path_factory.mktemp("games")
    return pb.selfplay(out, games=300, red="mcts:simulations=4", blue="random", **OPTIONS)


@pytest.fixture(scope="module")
def others(small_shards):
    fresh = pb.tournament(["greedy", "alphabeta:depth=1"], games=80, **OPTIONS).data
    return [fresh, pb.Dataset(HERE / "samples" / "dataset-1")]


def derived(rng, data, model, sources):
    """A random operation on a dataset, and the same on its model: a list of (source, index)."""
    count = len(model)
    match rng.choice(["slice", "step", "indices", "mask", "concat"] if count else ["concat"]):
        case "concat":
            which = rng.randrange(len(sources))
            more = [(which, index) for index in range(len(sources[which]))]
            return pb.Dataset.concat([sources[which], data]), more + model
        case "indices":
            key = [rng.randrange(-count, count) for _ in range(rng.randrange(400))]
            return data[key], [model[index] for index in key]
        case "mask":
            key = np.array([rng.random() < 0.6 for _ in model])
            return data[key], [model[index] for index in np.flatnonzero(key)]
        case kind:
            step = rng.choice([-1, 2, -3]) if kind == "step" else 1
            ends = sorted([rng.randrange(count + 9), rng.randrange(count + 9)], reverse=step < 0)
            return data[ends[0] : ends[1] : step], model[ends[0] : ends[1] : step]


@pytest.mark.parametrize("seed", range(12))
def test_any_view_holds_what_the_same_choice_from_a_list_would(data, others, seed, tmp_path):
    rng, sources = random.Random(seed), [data, *others]
    tables = [source.table().to_pylist() for source in sources]
    rows = [rows_of(source.batches(999)) for source in sources]
    moves = [source.moves().to_pylist() for source in sources]
    view, model = data, [(0, index) for index in range(len(data))]
    for _ in range(1 + seed % 4):
        view, model = derived(rng, view, model, sources)
    view = pickle.loads(pickle.dumps(view))

    def renumbered(items):
        by_game = collections.defaultdict(list)
        for which, found in enumerate(items):
            for item in found:
                by_game[which, item["game"]].append(item)
        return [item | {"game": new} for new, old in enumerate(model) for item in by_game[old]]

    assert list(view) == [sources[which][index] for which, index in model]
    assert view.table().to_pylist() == [tables[which][index] for which, index in model]
    assert view.moves().to_pylist() == renumbered(moves)
    assert rows_of(view.batches(50)) == renumbered(rows)
    parts = [rows_of(view.batches(50, shuffle=True, seed=n, part=(n, 3))) for n in range(3)]
    assert sorted(map(repr, sum(parts, []))) == sorted(map(repr, renumbered(rows)))  # noqa: RUF017
    if model:
        saved = view.save(tmp_path / "saved")
        assert (list(saved), rows_of(saved.batches(50))) == (list(view), renumbered(rows))


def test_a_view_reads_only_what_it_needs(data, monkeypatch):
    read, groups = shard.Shard.read, []
    monkeypatch.setattr(shard.Shard, "read", lambda *a: groups.extend(a[2]) or read(*a))
    view = pb.Dataset.concat([data[::2][::-1], data[10:200]])
    assert not groups
    assert view[-1].tags["Game"] == "199"
    assert (
        len(groups)
        == 1
        < len(games_of(data).pieces[2].rows) / games_of(data).pieces[2].shard.group_size
    )
    assert len(pickle.dumps(data[5:295])) < 2000


def test_masks_from_other_tools(data):
    table = data.table()
    expected = [game for game in data if game.winner == "red"]
    assert table["winner"].null_count > 0 < len(expected)
    frame = table.to_pandas()
    for mask in (
        pc.equal(table["winner"], "red"),
        frame.winner == "red",
        frame.winner.astype(pd.StringDtype()) == "red",
        polars.from_arrow(table)["winner"] == "red",
        frame.index[frame.winner == "red"],
        table.filter(pc.field("winner") == "red")["game"],
    ):
        assert list(data[mask]) == expected


@pytest.mark.parametrize("seed", range(3))
def test_equal_games_stay_on_one_side_of_a_split(seed):
    data = pb.selfplay(games=500, player="level:13", rules="13x11")[::-1]
    train, test = ({game.moves for game in part} for part in data.split(0.1, seed=seed))
    assert (train & test, len(train | test) < 450) == (set(), True)
    assert list(map(len, data.split(0.1, seed=seed))) == [450, 50]


def test_a_split_of_very_few_different_games(data):
    assert list(map(len, data[[0] * 6 + [1] * 4].split(0.1))) == [6, 4]
    with pytest.raises(ValueError, match="all 3 games are equal"):
        data[[0, 0, 0]].split(0.5)


def test_saving_a_shuffled_view_reads_each_shard_once(data, monkeypatch, tmp_path):
    view = data[np.random.default_rng(0).integers(len(data), size=2000)]
    expected, read, shards = view.table().drop_columns("game"), shard.Shard.read, []
    monkeypatch.setattr(shard.Shard, "read", lambda *a: shards.append(a[0]) or read(*a))
    saved = view.save(tmp_path / "saved")
    assert len(shards) == len(set(shards)) < len(list(games_of(view).spans()))
    assert saved.table().drop_columns("game") == expected
    assert [path.name for path in files_in(tmp_path)] == ["saved"]


def test_split(data):
    def numbers(view):
        return view.table()["game"].to_pylist()

    train, test = map(numbers, data.split(0.05, seed=3))
    assert (len(test), sorted(train + test), sorted(test)) == (15, list(range(300)), test)
    assert test == numbers(data.split(0.05, seed=3)[1]) != numbers(data.split(0.05)[1])
    sizes = [len(data[:9].split(fraction)[1]) for fraction in (0, 0.001, 0.999, 1)]
    assert sizes == [0, 1, 8, 9]
    chosen = [numbers(data[:4].split(0.5, seed=seed)[1]) for seed in range(300)]
    assert min(collections.Counter(map(tuple, chosen)).values()) > 30


def test_an_empty_view(data):
    none = data[5:5]
    assert (repr(none), list(none), list(none.batches(4))) == ("<Dataset: 0 games on 7x5>", [], [])
    assert (none.table().schema, none.moves().schema) == (data.table().schema, data.moves().schema)
    assert len(pb.Dataset.concat([none, data[[]], data[:2]])) == 2
    assert [len(rows_of(data[:1].batches(99, part=(n, 2)))) > 0 for n in range(2)] == [False, True]


def test_ratings_of_views_count_each_game_once(others, tmp_path):
    whole = others[0]
    expected = pb.ratings(whole)
    saved = whole[::-1][:50].save(tmp_path)
    assert pb.ratings(*whole.split(0.3)) == pb.ratings(saved, whole[:40]) == expected
    assert pb.ratings(pb.Dataset.concat([whole, saved])) == expected
    assert "anchor" in repr(pb.ratings(saved))
    assert {row.wins + row.losses + row.truncated for row in pb.ratings(whole[:10])} == {10}


def test_a_pickled_view_notices_other_files(tmp_path):
    saved = pickle.dumps(pb.selfplay(tmp_path / "a", games=9)[2:])
    shutil.rmtree(tmp_path / "a")
    pb.selfplay(tmp_path / "a", games=9, seed=1)
    with pytest.raises(ValueError, match="has changed since the dataset was pickled"):
        pickle.loads(saved)


def test_a_batch_pickles_whole_and_is_all_in_its_fields(data):
    batch = next(data.batches(9))
    assert rows_of([pickle.loads(pickle.dumps(batch))]) == rows_of([batch])
    by_hand = pickle.loads(pickle.dumps(pb.TrainingBatch(*dataclasses.astuple(batch))))
    assert rows_of([by_hand]) == rows_of([batch])


@pytest.mark.parametrize(
    ("call", "error", "why"),
    [
        (lambda data: data[[0, 300]], IndexError, "row 1 of the indices: there is no game 300"),
        (lambda data: data[[True]], IndexError, r"mask must have shape \(300,\), not \(1,\)"),
        (lambda data: data[pa.array([1.5])], TypeError, "integers, not float64"),
        (lambda data: data[[1, None]], TypeError, "NoneType"),
        (lambda data: data["game"], TypeError, "an index must be .* not str"),
        (lambda data: data[1.0], TypeError, "not float"),
        (lambda data: data[::0], ValueError, "zero"),
        (lambda data: data.split(5), ValueError, "from 0 to 1, not 5"),
        (lambda data: data.split(np.nan), ValueError, "from 0 to 1"),
        (lambda data: data.split("5%"), TypeError, "fraction must be a number"),
        (lambda data: data.split(0.1, seed=-1), ValueError, "seed"),
        (
            lambda data: data.batches(1, part=(2, 2)),
            ValueError,
            "worker must be from 0 to 1, not 2",
        ),
        (lambda data: data.batches(1, part=(0, 0)), ValueError, "count of workers"),
        (lambda data: data.batches(1, part=1), TypeError, "a pair"),
        (lambda data: data.concat([]), ValueError, "no datasets"),
        (lambda data: data.concat(data), TypeError, "must be a list"),
        (
            lambda data: data.concat([data, pb.selfplay(games=1)]),
            ValueError,
            "dataset 1 is on 19x15, and dataset 0 is on 7x5",
        ),
    ],
)
def test_bad_input(data, call, error, why):
    with pytest.raises(error, match=why):
        call(data)
