import random
import re
import subprocess
import sys

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, flat
from phutball import players, tactics
from phutball.players import Mcts
from reference import random_position, random_rules, random_walk


def only_hops(batch):
    logits, values = flat(batch)
    logits[:, -9:] = 8
    return logits, values


def by_height(batch):
    """Judges by the ball's row, so that a wrong sign or frame makes it play backward."""
    rows = batch.observations[:, 1].sum(axis=2).argmax(axis=1)
    return only_hops(batch)[0], 1.6 * rows / (batch.observations.shape[2] - 1) - 0.8


@pytest.mark.parametrize("seed", range(30))
def test_every_node_is_legal_and_targets_sum_to_one(seed):
    rng = random.Random(seed)
    walk = random_walk(rng, random_position(rng, random_rules(rng, 6), 0.4))
    positions = [position for position in walk if not position.winner]
    noise = np.random.default_rng(seed)

    def perverse(batch):
        assert batch.action_masks.any(axis=1).all(), "a finished game was shown"
        assert len(batch) == len(positions)
        logits = noise.choice([-np.inf, -1e30, 0, 3, 1e30], batch.action_masks.shape)
        if seed % 2:
            logits = np.where(batch.action_masks, -np.inf, 50)
        return logits, noise.uniform(-1, 1, len(batch))

    found = Mcts(perverse, simulations=rng.choice([1, 2, 7, 60]), exact=seed % 3 == 0).search(
        positions
    )
    masks = np.array([position.action_mask() for position in positions])
    assert masks[np.arange(len(masks)), found.actions].all()
    assert not found.policy[~masks].any()
    np.testing.assert_allclose(found.policy.sum(axis=1), 1, rtol=1e-5)
    assert (abs(found.values) <= 1).all()


@pytest.mark.parametrize("turn", ["red", "blue"])
def test_values_change_sign_only_with_the_mover(turn):
    def start(ball, *men):
        rows = [int(point[1:]) if turn == "red" else 10 - int(point[1:]) for point in (ball, *men)]
        ball, *men = (f"{point[0]}{row}" for point, row in zip((ball, *men), rows, strict=True))
        return pb.Position(ball, men, turn=turn, rules="9x3")

    blind = Mcts(only_hops, simulations=200, exact=False)
    goal_or_own_goal, long_goal = (
        start("b5", "b6", "b7", "b8", "b4", "b3", "b2"),
        start("b3", "b4", "b6", "b8"),
    )
    for position in (goal_or_own_goal, long_goal):
        assert position.play(blind.choose(position)).winner == turn
        assert blind.search([position]).values[0] > 0.5
    doomed = pb.Position("a2", ["a1" if turn == "red" else "a3"], turn=turn, rules="3x1")
    assert Mcts(flat, exact=False).search([doomed]).values[0] < -0.9
    both_ways = start("b5", "b6", "a4")
    found = Mcts(by_height, simulations=8, exact=False, exploration=0).search([both_ways])
    assert (found.actions[0], found.policy[0].argmax()) == (27, 27)


def test_one_call_for_each_simulation_serves_the_whole_batch():
    sizes = []

    def counted(batch):
        sizes.append(len(batch))
        return flat(batch)

    search = Mcts(counted, simulations=32).search
    first = search(["h10"] * 100, seed=1)
    assert sizes == [100] * 33
    assert len(set(first.actions)) > 50
    np.testing.assert_array_equal(search(["h10"] * 7, seed=1, threads=1).policy, first.policy[:7])


def test_the_root_samples_from_the_networks_policy():
    def leaning(batch):
        logits, values = flat(batch)
        logits[:] = -np.inf
        logits[:, :3] = np.log([0.6, 0.3, 0.1])
        return logits, values

    found = Mcts(leaning, simulations=2).search(["9x7"] * 4000)
    np.testing.assert_allclose(np.bincount(found.actions) / 4000, [0.6, 0.3, 0.1], atol=0.03)
    np.testing.assert_allclose(found.policy[0, :3], [0.6, 0.3, 0.1], atol=1e-5)


def test_the_exact_check_plays_out_long_wins():
    puzzles = tactics.puzzles("win", count=30, hops=9)

    def solved(player):
        return sum(
            p.position.play(player.choose(p.position)).winner == p.position.turn for p in puzzles
        )

    assert solved(Mcts(flat, simulations=128)) == 30
    assert solved(Mcts(flat, simulations=16, exact=False)) < 5


def test_the_exact_check_finds_the_defence_that_the_network_overlooks():
    puzzles = tactics.puzzles("defend", count=1500, hops=2)
    puzzles = [p for p in puzzles if [move.is_jump for move in p.solutions] == [False]][:40]
    positions = [puzzle.position for puzzle in puzzles]
    defences = [puzzle.position.actions(puzzle.solutions[0])[0] for puzzle in puzzles]
    assert len(defences) == 40
    found = Mcts(flat, simulations=16).search(positions)
    assert [np.flatnonzero(row[:285]).tolist() for row in found.policy] == [[d] for d in defences]
    assert found.actions.tolist() == defences
    blind = Mcts(flat, simulations=16, exact=False).search(positions)
    assert (blind.actions == defences).sum() < 10
    lost = pb.Position.parse("3x2 a2 men a1 b1")
    assert not any(Mcts(flat).choose(lost, seed=seed).is_jump for seed in range(20))


@pytest.mark.parametrize(
    ("answer", "error", "why"),
    [
        (lambda p, v: p, TypeError, r"pair \(logits, values\)"),
        (lambda p, v: (p, v, v), TypeError, "got 3 items"),
        (
            lambda p, v: (p[:, 1:], v),
            ValueError,
            r"logits must have shape \(2, 294\), not \(2, 293\)",
        ),
        (lambda p, v: (p, v[:, None]), ValueError, r"values must have shape \(2,\), not \(2, 1\)"),
        (lambda p, v: (p * np.nan, v), ValueError, "logits hold NaN"),
        (lambda p, v: (p + np.inf, v), ValueError, "logits hold inf"),
        (lambda p, v: (p, v * np.nan), ValueError, "from -1 to 1, not NaN"),
        (lambda p, v: (p, v + 2), ValueError, "from -1 to 1, not 2"),
        (lambda p, v: (p, ["a", "b"]), TypeError, "values must be numbers"),
        (lambda p, v: 1 / 0, ZeroDivisionError, "^division by zero$"),
    ],
)
def test_a_bad_evaluator_is_named_and_the_search_stays_usable(answer, error, why):
    answers = [lambda p, v: (p, v), answer]
    search = Mcts(lambda batch: answers[-1](*flat(batch)), simulations=4).search
    with pytest.raises(error, match=why):
        search(["h10", "h9"])
    answers.pop()
    np.testing.assert_array_equal(
        search(["h10"]).policy, Mcts(flat, simulations=4).search(["h10"]).policy
    )


def test_bad_positions():
    for positions, why in [
        ([], "at least one"),
        (["h19"], "game is over"),
        (["9x7", "5x5"], "is for 5x5"),
    ]:
        with pytest.raises(ValueError, match=why):
            Mcts().search(positions)


def test_it_is_a_player_like_any_other():
    assert players.parse("mcts:simulations=32,exact=false") == Mcts(simulations=32, exact=False)
    best = pb.tournament(["mcts", "greedy"], games=40, rules="11x9").standings[0]
    assert (best.name, best.wins >= 38) == ("mcts", True)
    envs = gym.make_vec(ID, 4, start="h3 men h2", opponent=Mcts(flat, simulations=4))
    envs.reset()
    assert envs.step([0] * 4)[1].tolist() == [-1] * 4


def test_selfplay_refills_its_seats_and_stores_sparse_policies():
    sizes = []

    def counted(batch):
        sizes.append(len(batch))
        return flat(batch)

    options = {"games": 60, "player": Mcts(counted, simulations=8), "rules": "7x7", "max_turns": 20}
    table = pb.selfplay(batch_size=16, **options).table()
    assert sizes[: len(sizes) // 2] == [16] * (len(sizes) // 2)
    assert table == pb.selfplay(batch_size=64, threads=1, **options).table()
    for row in table.to_pylist():
        assert len(row["policy_sizes"]) == len(row["actions"])
        assert 1 <= min(row["policy_sizes"]) <= max(row["policy_sizes"]) <= 32
        assert sum(row["policy_weights"]) == pytest.approx(len(row["actions"]), rel=1e-4)


@pytest.mark.parametrize("mask", [-np.inf, np.finfo(np.float32).min, -1e9, -1e4])
@pytest.mark.parametrize("exact", [True, False])
def test_an_action_that_the_logits_rule_out_gets_no_weight(mask, exact):
    def three_actions(batch):
        """The ruled-out actions would be judged far better than the others."""
        logits = np.full(batch.action_masks.shape, mask, np.float32)
        logits[:, 7:10] = 0
        men = batch.observations[:, 0].sum(axis=1)
        return logits, np.where(men[:, 3:].any(axis=1), -1, 1) * (-1) ** (men.sum(axis=1) + 1)

    found = Mcts(three_actions, simulations=2000, exact=exact).search(["9x7"] * 8)
    assert set(found.actions) <= {7, 8, 9}
    assert np.flatnonzero(found.policy.any(axis=0)).tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    ("position", "exact", "allowed", "played"),
    [
        ("9x7 d7 men d8", False, [0, 1], 63),  # It wins at once.
        ("9x7 jumping d9 men e9", False, [65], 71),
        ("9x7 d5 men d6 d8", True, [0, 1], 63),
        ("5x1 a2 men a1 a4 a5", False, [9], 2),  # All that is allowed is an own goal.
        ("7x1 a3 men a2 a4", True, [0, 4, 5, 6, 11], 7),  # All that is allowed loses.
    ],
)
def test_a_ruled_out_action_is_played_if_it_wins_or_nothing_else_is_left(
    position, exact, allowed, played
):
    def narrow(batch):
        logits, values = flat(batch)
        logits[:, np.setdiff1d(np.arange(logits.shape[1]), allowed)] = -np.inf
        return logits, values

    found = Mcts(narrow, exact=exact).search([position])
    assert (found.actions[0], found.policy[0, played]) == (played, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="it lists an ELF file's imports")
def test_no_result_depends_on_the_systems_mathematics():
    listing = subprocess.check_output(["nm", "-D", "-u", pb._native.__file__], text=True)
    imported = set(re.findall(r" U (\w+)", listing))
    assert "memcpy" in imported
    assert not [name for name in imported if re.fullmatch(r"(exp|log|pow|tanh)\w{0,3}", name)]


@pytest.mark.parametrize("simulations", [5, 17, 25, 31, 50, 100])
def test_it_plays_one_of_the_most_visited(simulations):
    rng = np.random.default_rng(0)

    def noisy(batch):
        return rng.standard_normal(batch.action_masks.shape), rng.uniform(-1, 1, len(batch))

    found = Mcts(noisy, simulations=simulations).search(["h10"] * 200)
    assert found.visits[range(200), found.actions].tolist() == found.visits.max(axis=1).tolist()
