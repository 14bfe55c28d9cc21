"""The vector environment with `copy=False`."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
import without_torch
from gymnasium.vector import AutoresetMode
from helpers import ID, assert_same, last_legal
from phutball.players import Policy

SETTINGS = [
    {"opponent": None, "opening": 90, "max_turns": 30},
    {"opening": 60, "plays": "either", "max_turns": 9, "features": "jumps"},
    {"opponent": None, "rules": "3x1"},
    {"opponent": "random", "rules": "5x4", "max_turns": 7, "features": "jumps"},
    {"opponent": "level:11", "rules": "7x5,must-continue", "opening": 9, "max_episode_steps": 6},
    {"opponent": None, "rules": "25x17", "opening": 150, "max_turns": 20},
]


def hopping(masks, rng):
    """Mostly hops, so that the ball moves and jumps are under way, and a few illegal actions."""
    scores = rng.random(masks.shape) * masks
    scores[:, -9:] *= 4
    return np.where(rng.random(len(masks)) < 0.02, 0, scores.argmax(axis=1))


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("options", SETTINGS)
def test_the_same_arrays_hold_what_copies_would(options, mode):
    kept, fresh = (
        gym.make_vec(ID, 70, autoreset_mode=mode, copy=copy, **options) for copy in (False, True)
    )
    observations, infos = kept.reset(seed=1)
    assert_same((observations, infos), fresh.reset(seed=1))
    masks, rng = infos["action_mask"], np.random.default_rng(0)
    for _ in range(40):
        actions = hopping(masks, rng)
        result = kept.step(actions)
        assert result[0] is observations
        assert result[4]["action_mask"] is masks
        assert_same(result, fresh.step(actions))
        if mode == AutoresetMode.DISABLED:
            some = {"reset_mask": result[2] | result[3] | (np.arange(70) == 0)}
            assert_same(kept.reset(options=some), fresh.reset(options=some))


def test_threads_change_nothing():
    kept = gym.make_vec(ID, 1500, opening=40, copy=False, threads=3)
    fresh = gym.make_vec(ID, 1500, opening=40, threads=1)
    masks, rng = kept.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
    fresh.reset(seed=0)
    for _ in range(10):
        actions = hopping(masks, rng)
        assert_same(kept.step(actions), fresh.step(actions))


def test_only_those_two_are_shared():
    envs = gym.make_vec(ID, 3, copy=False)
    envs.reset(seed=0)
    masks, rows = envs.action_masks(), envs.step([0] * 3)[4]["ball_row"]
    before = masks.copy(), rows.copy()
    for action in range(1, 5):
        envs.step([action] * 3)
    assert_same((masks, rows), before)


def test_a_step_that_raises_leaves_the_arrays_as_they_were():
    replies = [last_legal]
    envs = gym.make_vec(ID, 3, copy=False, opponent=Policy(lambda batch: replies[-1](batch)))
    observations = envs.reset(seed=0)[0]
    before = observations.copy()
    replies.append(lambda batch: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        envs.step([0] * 3)
    assert_same(observations, before)
    replies.pop()
    assert_same(envs.step([0] * 3)[0], np.array([p.observation() for p in envs.positions]))


@pytest.mark.parametrize("options", SETTINGS)
def test_a_write_by_the_caller_spoils_no_later_step(options):
    kept, fresh = (gym.make_vec(ID, 70, copy=copy, **options) for copy in (False, True))
    observations, infos = kept.reset(seed=1)
    fresh.reset(seed=1)
    for _ in range(10):
        actions = fresh.sample_actions()
        observations[:], infos["action_mask"][:] = 7, 7
        assert_same(kept.step(actions), fresh.step(actions))


def test_a_wrapper_may_transform_the_observations_in_place():
    def flipped(copy):
        return gym.wrappers.vector.VectorizeTransformObservation(
            gym.make_vec(ID, 3, copy=copy),
            gym.wrappers.TransformObservation,
            func=lambda observation: 1 - observation,
            observation_space=None,
        )

    kept, fresh = flipped(False), flipped(True)
    assert_same(kept.reset(seed=0), fresh.reset(seed=0))
    for action in range(3):
        assert_same(kept.step([action] * 3), fresh.step([action] * 3))


def test_a_pickle_has_arrays_of_its_own():
    envs = gym.make_vec(ID, 3, copy=False, opening=20)
    envs.reset(seed=0)
    twin, actions = pickle.loads(pickle.dumps(envs)), envs.sample_actions()
    ours, theirs = envs.step(actions), twin.step(actions)
    assert_same(ours, theirs)
    assert not np.shares_memory(ours[0], theirs[0])
    assert twin.step(twin.sample_actions())[0] is theirs[0]


def test_what_cannot_work_is_refused():
    with pytest.raises(TypeError, match="copy must be True or False, not str"):
        gym.make_vec(ID, 3, copy="no")
    with without_torch.stable_baselines3():
        from phutball.envs.sb3 import VecEnv

        with pytest.raises(ValueError, match="copy=False cannot work with Stable-Baselines3"):
            VecEnv(3, copy=False)
