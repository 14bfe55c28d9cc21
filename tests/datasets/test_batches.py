import collections
import dataclasses

import numpy as np
import phutball as pb
import pytest
from phutball.datasets.sharding import sharded

MIRRORED_HOPS = [0, 7, 6, 5, 4, 3, 2, 1, 8]


@pytest.fixture(scope="module")
def data():
    with sharded(games=40):
        options = {"rules": "7x4", "max_turns": 9, "opening": 4}
        return pb.selfplay(games=150, red="mcts:simulations=8", blue="random", **options)


def joined(batches):
    arrays = (list(vars(batch).values())[:6] for batch in batches)
    return [np.concatenate(parts) for parts in zip(*arrays, strict=True)]


def expected_rows(data):
    for game in data.table().to_pylist():
        position = pb.Position.parse(game["start"])
        entries = zip(game["policy_actions"] or [], game["policy_weights"] or [], strict=True)
        for index, action in enumerate(game["actions"]):
            size, policy = (game["policy_sizes"] or [0] * 99)[index], np.zeros(37, np.float32)
            assert (size > 0) == (position.turn == "red")
            for choice, weight in [next(entries) for _ in range(size)] or [(action, 1)]:
                policy[choice] = weight
            value = np.float32(
                game["winner"] is not None and (1 if game["winner"] == position.turn else -1)
            )
            yield (
                position.observation(),
                position.action_mask(),
                action,
                policy,
                value,
                game["winner"] is None,
            )
            position = position.step(action)


def mirrored(observation, mask, action, policy, *rest):
    order = np.concatenate(
        [np.arange(28).reshape(7, 4)[:, ::-1].ravel(), np.add(MIRRORED_HOPS, 28)]
    )
    return observation[:, :, ::-1], mask[order], order[action], policy[order], *rest


def key(row):
    return b"".join(np.asarray(part).tobytes() for part in row)


def test_unshuffled_rows_come_in_order_of_game_and_action(data):
    batches = list(data.batches(100))
    assert {len(batch) for batch in batches[:-1]} == {100}
    for ours, expected in zip(joined(batches), zip(*expected_rows(data), strict=True), strict=True):
        np.testing.assert_array_equal(ours, np.array(expected), strict=True)
    assert set(joined(batches)[4]) == {-1, 0, 1}


def test_mirroring_turns_everything_together(data):
    ours = list(zip(*joined(data.batches(64, mirror=True)), strict=True))
    plain = [key(a) == key(b) for a, b in zip(ours, expected_rows(data), strict=True)]
    for row, original, same in zip(ours, expected_rows(data), plain, strict=True):
        assert same or key(row) == key(mirrored(*original))
    assert 0.4 < np.mean(plain) < 0.6


def test_shuffling_gives_each_row_once_and_mixes_shards(data):
    def keys(seed):
        return [
            key(row) for row in zip(*joined(data.batches(33, shuffle=True, seed=seed)), strict=True)
        ]

    ordered = [key(row) for row in expected_rows(data)]
    assert collections.Counter(keys(1)) == collections.Counter(ordered)
    assert keys(1) == keys(1) != keys(2)
    assert {4 * ordered.index(row) // len(ordered) for row in keys(1)[:33]} == {0, 1, 2, 3}


def test_a_batch_is_a_plain_record_with_a_short_repr(data):
    batch = next(data.batches(100))
    changed = dataclasses.replace(batch, values=-batch.values)
    assert changed.positions == dataclasses.asdict(batch)["positions"] == batch.positions
    assert changed.turns_left is batch.turns_left
    assert repr(batch) == "<TrainingBatch: 100 rows, with observations (100, 3, 7, 4)>"


def test_more_rows_than_the_pool_holds():
    data = pb.selfplay(games=25_000, player="random", rules="4x3")
    actions = np.concatenate([batch.actions for batch in data.batches(5000, shuffle=True)])
    stored = data.table()["actions"].combine_chunks().flatten().to_numpy()
    assert len(actions) > 2**17
    np.testing.assert_array_equal(np.bincount(actions), np.bincount(stored))


@pytest.mark.parametrize("size", [0, -1, 2.5, 10**9])
def test_a_bad_size_is_refused_at_once(data, size):
    with pytest.raises((ValueError, TypeError), match="batch_size"):
        data.batches(size)
