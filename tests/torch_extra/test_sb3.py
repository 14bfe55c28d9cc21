import pickle

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
import torch
from helpers import ID, assert_same, flat
from phutball.envs.sb3 import VecEnv
from phutball.players import Mcts
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor


@pytest.mark.parametrize(
    "options", [{"opponent": "random"}, {"opponent": ["random", "level:5"], "features": "jumps"}]
)
def test_it_equals_dummy_vec_env(options):
    options = {"rules": "7x5", "max_turns": 8, "opening": 6, **options}
    ours, theirs = VecEnv(5, **options), DummyVecEnv([lambda: Monitor(gym.make(ID, **options))] * 5)
    for envs in (ours, theirs):
        envs.seed(3)
        envs.set_options([{}, {"start": "c2"}, {}, {}, {}])
    assert_same(ours.reset(), theirs.reset())
    rng, endings = np.random.default_rng(0), set()
    for step in range(200):
        for envs in (ours, theirs) if step == 150 else ():
            envs.env_method("set_opponent", ["greedy", "random"], weights=[1, 2])
        assert_same(masks := get_action_masks(ours), get_action_masks(theirs))
        actions = (rng.random(masks.shape) * masks).argmax(axis=1)
        result, expected = ours.step(actions), theirs.step(actions)
        for info in (*result[3], *expected[3]):
            assert "episode" not in info or info["episode"].pop("t") >= 0
        assert_same(result, expected)
        endings |= {
            info["TimeLimit.truncated"] for info in result[3] if "terminal_observation" in info
        }
        ours = pickle.loads(pickle.dumps(ours))
    assert endings == {True, False}


def test_a_cut_off_game_is_bootstrapped_in_the_agents_frame():
    envs = VecEnv(1, start="h7", max_turns=1)
    envs.reset()
    (info,) = envs.step(np.array([0]))[3]
    assert info["TimeLimit.truncated"]
    assert_same(info["terminal_observation"], pb.Position("h7", ["a1"]).observation())


def test_attributes_and_refusals():
    envs = VecEnv(3, rules="5x5")
    envs.set_attr("note", 1, indices=[1])
    assert (envs.get_attr("note", 1), envs.has_attr("note"), envs.has_attr("nothing")) == (
        [1],
        False,
        False,
    )
    assert envs.env_is_wrapped(gym.Wrapper) == [False] * 3
    with pytest.raises(ValueError, match="never changes sign"):
        VecEnv(3, opponent=None)


def test_maskable_ppo_learns_to_score():
    envs = VecMonitor(VecEnv(16, start=["5x3 red b3 men b4 b2", "5x3 blue b3 men b4 b2"]))
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, learning_rate=3e-3, seed=0, device="cpu")
    model.learn(2000)
    assert evaluate_policy(model, envs, n_eval_episodes=32)[0] == 1


def test_episodes_are_logged_and_videos_have_a_rate(capsys):
    envs = VecEnv(4, rules="5x3", render_mode="rgb_array")
    MaskablePPO("MlpPolicy", envs, n_steps=16, verbose=1, device="cpu").learn(64)
    assert "ep_rew_mean" in capsys.readouterr().out
    assert envs.metadata["render_fps"] == 4


def test_an_evaluator_may_return_tensors():
    found = Mcts(lambda batch: tuple(map(torch.from_numpy, flat(batch))), simulations=4).search(
        "h10"
    )
    assert_same(found.policy, Mcts(flat, simulations=4).search("h10").policy)
    attached = Mcts(lambda batch: [torch.tensor(x, requires_grad=True) for x in flat(batch)])
    with pytest.raises(TypeError, match=r"logits must be a numpy array.*detach"):
        attached.search("h10")
