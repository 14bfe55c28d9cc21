"""The batches that an evaluator is shown: few sizes, well filled, and with no effect on games."""

import itertools

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, Hashed, assert_same, files_in, last_legal
from phutball.players import Mcts, Policy


def test_each_position_has_its_own_row_in_every_call():
    roots = [f"9x7 men {column}{row}" for column in "abc" for row in range(1, 4)]
    roots[4] = "9x7 d8 men d9 a1"  # It has nothing to ask.
    network, seen = Hashed(), []
    Mcts(lambda batch: seen.append(batch.positions) or network(batch)).search(roots)
    assert 2 <= len(seen) <= 65
    for positions in seen:
        for root, position in zip(map(pb.Position.parse, roots), positions, strict=True):
            assert set(root.men) <= set(position.men)
        assert positions[4].text == pb.Position.parse(roots[4]).text


def test_many_simulations_of_many_positions_have_one_shape():
    answer, sizes = (np.zeros((400, 294), np.float32), np.zeros(400, np.float32)), set()
    Mcts(lambda batch: sizes.add(len(batch)) or answer, simulations=800).search(["h10"] * 400)
    assert sizes == {400}


def test_more_positions_than_trees_have_the_same_results():
    network, positions = Hashed("5x3"), pb.Positions(["5x3", "5x3 men a2 b4"] * 8500)
    player = Mcts(network, simulations=5)
    found = player.search(positions)
    assert set(network.sizes) <= {16384, 4096, 1024, 256}
    assert_same(found.policy[:16000], player.search(positions[:16000]).policy)
    assert (found.visits.sum(axis=1) == 5).all()


def test_a_long_job_has_one_size_across_its_shards_and_fills_it(tmp_path):
    network = Hashed()
    player = Mcts(network, simulations=16)
    pb.selfplay(tmp_path, games=1000, player=player, rules="9x7", opening=4, batch_size=32)
    assert len(list(files_in(tmp_path))) == 8
    assert set(network.sizes) == {32}
    assert np.mean(network.distinct) > 0.96 * 32


def test_a_short_job_shrinks_its_batches_rather_than_pad_them():
    network = Hashed()
    pb.selfplay(games=100, player=Mcts(network, simulations=4), rules="9x7", opening=4)
    assert {100} < set(network.sizes) <= {100, 25, 7, 2}
    assert sum(network.distinct) > 0.8 * sum(network.sizes)


@pytest.mark.parametrize("other", [None, "greedy", "mcts:simulations=3", Policy(last_legal)])
def test_a_game_depends_only_on_its_seed_and_number(other):
    def table(**options):
        field = [Mcts(Hashed(), simulations=20), other or Mcts(Hashed(), simulations=3)]
        return pb.tournament(field, games=40, rules="9x7", max_turns=12, **options).data.table()

    expected = table(batch_size=1, threads=1)
    assert table(batch_size=7, threads=1) == expected
    assert table(batch_size=40, threads=3) == expected


def test_players_beside_a_search_get_batches_too():
    sizes = []
    policy = Policy(lambda batch: sizes.append(len(batch)) or last_legal(batch))
    pb.selfplay(games=600, red=Mcts(Hashed()), blue=policy, rules="9x7", opening=9, batch_size=64)
    assert np.mean(sizes) > 10


def test_an_opponents_batches_have_few_sizes():
    network = Hashed()
    envs = gym.make_vec(
        ID, 100, rules="9x7", opening=8, opponent=[Mcts(network, simulations=8), "greedy"]
    )
    envs.reset(seed=0)
    for _ in range(30):
        envs.step(envs.sample_actions())
    assert set(network.sizes) <= {100, 25, 7, 2}


def test_an_evaluator_may_reuse_its_arrays_and_search_by_itself():
    network, kept = Hashed(), (np.zeros((10, 72), np.float32), np.zeros(10, np.float32))

    def thrifty(batch):
        Mcts(Hashed(), simulations=2).search(["9x7"])
        for array, answer in zip(kept, network(batch), strict=True):
            array[: len(batch)] = answer
        return [array[: len(batch)] for array in kept]

    fields = (
        [Mcts(each, simulations=n, name=str(n)) for n in (2, 5)] for each in (thrifty, network)
    )
    tables = (
        pb.tournament(field, games=10, rules="9x7", max_turns=6).data.table() for field in fields
    )
    assert all(a == b for a, b in itertools.pairwise(tables))
