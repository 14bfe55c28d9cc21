"""`features="jumps"`: the same planes, wherever an observation is made."""

import itertools
import pickle
import random

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ID, assert_same, crowded, flat, last_legal
from phutball.players import Mcts, Policy
from reference import State, flipped, mirrored, random_position, random_rules, random_walk


def planes(position):
    return position.observation(features="jumps")


def varied_positions():
    rng = random.Random(0)
    for _ in range(250):
        start = random_position(rng, random_rules(rng, 8), rng.choice([0.2, 0.4, 0.5]))
        yield from random_walk(rng, start, 6)


def test_a_position_by_eye():
    position = pb.Position.parse("7x3 red ball b4 men b5 b7 c3 a4")
    points = [[f"{'abc'[c]}{r + 1}" for r, c in np.argwhere(plane)] for plane in planes(position)]
    # North over b5 and then b7 is the only jump: c3 and a4 lead off the sidelines.
    assert points[3:] == [["b6", "b7"], ["b5", "b7"], ["b7"], ["b5"], ["b6"], []]


def test_the_planes_follow_their_definition_and_turn_with_the_board():
    kinds = set()
    for position in varied_positions():
        state, ours = State.of(position), planes(position)
        capped = any(itertools.islice(state.paths(), 256, None))
        kinds.add((capped, position.is_jumping, bool(position.winner)))
        assert_same(ours[:3], position.observation())
        assert (ours[-1] == capped).all()
        assert (planes(mirrored(position))[-1] == capped).all()
        assert_same(planes(flipped(position)), ours)
        if not capped:
            assert_same(ours[3:], state.jump_planes())
            assert_same(planes(mirrored(position)), ours[:, :, ::-1])
    assert len(kinds) == 5


@pytest.mark.parametrize("rules", ["25x25", "25x25,must-continue"])
def test_a_crowded_board_is_cut_short(rules):
    ours = planes(crowded(rules))
    assert (ours[3].any(), ours[-1].all(), ours.max()) == (True, True, 1)


def test_afterstates():
    position = pb.Position.parse("7x5 blue c4 men c3 b2 d5")
    found = position.afterstates(max_jumps=9, features="jumps")
    assert_same(found.observations, np.stack([planes(position.play(m)) for m in found.moves]))


@pytest.mark.parametrize("opponent", [None, "random"])
def test_environments(opponent):
    options = {"rules": "7x5", "opening": 9, "opponent": opponent, "max_turns": 7}
    check_env(gym.make(ID, features="jumps", **options).unwrapped, skip_render_check=True)
    envs = gym.make_vec(ID, 600, features="jumps", threads=2, **options)
    plain = gym.make_vec(ID, 600, **options)
    sync = gym.make_vec(ID, 8, "sync", features="jumps", **options)
    assert envs.reset(seed=0)[0] in envs.observation_space
    plain.reset(seed=0), sync.reset(seed=0)
    for _ in range(12):
        actions = envs.sample_actions()
        observations, _, _, truncated, _ = envs.step(actions)
        assert_same(observations[:, :3], plain.step(actions)[0])
        assert_same(observations[:8], sync.step(actions[:8])[0])
        for observation, position, cut in zip(observations, envs.positions, truncated, strict=True):
            seen = pb._native.with_turn(position, pb.Side.RED) if cut and opponent else position
            assert_same(observation, planes(seen))
        envs = pickle.loads(pickle.dumps(envs))


def test_pettingzoo():
    game = pb.envs.pettingzoo.env(start="7x5 c4 men c5 b3", features="jumps")
    game.reset()
    for agent, side in (("player_0", "red"), ("player_1", "blue")):
        seen = game.observe(agent)
        assert seen in game.observation_space(agent)
        assert_same(seen["observation"], planes(pb.Position.parse(f"7x5 {side} c4 men c5 b3")))


def test_callbacks_and_batches_show_the_same():
    shown = []

    def act(batch):
        shown.extend(batch.observations)
        return last_legal(batch)

    def evaluate(batch):
        shown.extend(batch.observations)
        return flat(batch)

    player = Policy(act, features="jumps", version="1")
    data = pb.selfplay(games=1, player=player, rules="9x7", opening=15)
    assert_same(next(data.batches(10_000, features="jumps")).observations, np.stack(shown))
    turned = next(data.batches(10_000, features="jumps", mirror=True)).observations
    plain = [np.array_equal(ours, other) for ours, other in zip(turned, shown, strict=True)]
    assert not all(plain)
    assert_same(turned[~np.array(plain)], np.stack(shown)[~np.array(plain)][..., ::-1])
    shown.clear()
    Mcts(evaluate, simulations=1, features="jumps").search("h10 men h11")
    assert_same(shown[0], planes(pb.Position("h10", ["h11"])))


@pytest.mark.parametrize(
    "call",
    [
        lambda bad: pb.Position().observation(features=bad),
        lambda bad: pb.Position().afterstates(max_jumps=1, features=bad),
        lambda bad: gym.make(ID, features=bad),
        lambda bad: Policy(last_legal, features=bad),
        lambda bad: Mcts(flat, features=bad),
        lambda bad: pb.selfplay(games=1).batches(1, features=bad),
    ],
)
def test_other_features_are_refused(call):
    with pytest.raises(ValueError, match="features must be 'jumps', not 'jump'"):
        call("jump")
    with pytest.raises(TypeError, match="features must be 'jumps', not bool"):
        call(True)


def test_features_need_an_evaluator():
    with pytest.raises(ValueError, match="evaluator"):
        Mcts(features="jumps")
