"""How well shuffled batches are mixed, and how workers share them."""

import numpy as np
import phutball as pb
import pytest


@pytest.fixture(scope="module")
def rounds():
    return pb.Dataset.concat([pb.selfplay(games=250, opening=4, seed=seed) for seed in range(20)])


def test_a_batch_holds_as_many_games_as_in_a_full_shuffle():
    batches = [batch.games for batch in pb.selfplay(games=5000).batches(512, shuffle=True)]
    shuffled = np.random.default_rng(0).permutation(np.concatenate(batches))
    full = np.split(shuffled, range(512, len(shuffled), 512))
    ours, best = (np.median([len(set(games)) for games in each]) for each in (batches, full))
    assert ours == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("pool", [1 << 22, 100_000])
def test_every_batch_sees_every_round_and_each_row_comes_once(rounds, pool, shard_by):
    shard_by(pool_actions=pool)
    batches = list(rounds.batches(512, shuffle=True))
    assert sum(map(len, batches)) > 2 * 100_000
    assert {len(set(batch.games // 250)) for batch in batches[:-1]} == {20}

    def rows(batches):
        return sorted(
            row for b in batches for row in zip(b.games, b.turns_left, b.actions, strict=True)
        )

    assert rows(batches) == rows(rounds.batches(4096))


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("workers", [2, 4, 7])
def test_all_workers_get_the_same_number_of_batches(workers, shuffle):
    uneven = [pb.selfplay(games=300, player=player) for player in ("random", "greedy")]
    for data in (pb.selfplay(games=2000), pb.Dataset.concat(uneven)):
        parts = (data.batches(512, shuffle=shuffle, part=(n, workers)) for n in range(workers))
        sizes = [[len(batch) for batch in part] for part in parts]
        assert len(set(map(len, sizes))) == 1
        assert np.sum(sizes) == sum(map(len, data.batches(9999)))
        assert np.median(sizes) == np.max(sizes) == 512
