import pickle

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
import torch
from helpers import ID, LADDER, assert_same, flat
from phutball.envs.sb3 import LevelLogger, VecEnv, player
from phutball.players import Batch, Mcts
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize


@pytest.mark.parametrize(
    "options",
    [
        {"id": ID, "opponent": "random"},
        {"id": ID, "opponent": ["random", "level:5"], "features": "jumps"},
        {"id": LADDER},
    ],
)
def test_it_equals_dummy_vec_env(options):
    options = {"rules": "7x5", "max_turns": 8, "opening": 6, **options}
    ours, theirs = VecEnv(5, **options), DummyVecEnv([lambda: Monitor(gym.make(**options))] * 5)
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
    with pytest.raises(ValueError, match=r"id must be one of .*Ladder-v0.*not 'CartPole-v1'"):
        VecEnv(3, id="CartPole-v1")


@pytest.mark.filterwarnings("ignore:.*(image|resolution)")  # It takes any three axes for a picture.
def test_its_checker_passes_the_ladder():
    check_env(gym.make(LADDER).unwrapped)


def test_the_log_shows_the_mean_level(tmp_path):
    envs = VecEnv(8, id=LADDER, start="3x3 b2 men b3", opening=0, plays="first")
    model = MaskablePPO("MlpPolicy", envs, n_steps=32, learning_rate=3e-3, seed=0, device="cpu")
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(3000, callback=LevelLogger())
    levels = np.genfromtxt(tmp_path / "progress.csv", delimiter=",", names=True)[
        "rolloutlevel_mean"
    ]
    assert 1 <= levels[0] < 8 < 16 < levels[-1] <= 17


SMALL = {"rules": "7x5", "features": "jumps"}


@pytest.mark.parametrize(
    ("kind", "wrapped"),
    [
        (MaskablePPO, lambda envs: envs),
        (PPO, VecNormalize),
        (PPO, lambda _: gym.make(LADDER, **SMALL)),
        (A2C, VecMonitor),
        (DQN, lambda envs: envs),
        (QRDQN, lambda envs: envs),
    ],
)
def test_a_model_as_a_player(kind, wrapped):
    options = {"buffer_size": 500} if kind in (DQN, QRDQN) else {"n_steps": 64}
    model = kind("MlpPolicy", wrapped(VecEnv(2, id=LADDER, **SMALL)), seed=0, **options).learn(300)
    ours = pickle.loads(pickle.dumps(player(model, name="mine")))
    assert (str(ours), ours.features, ours.frame) == ("mine", "jumps", "ball")
    games = pb.match(ours, "level:3", rules="7x5", games=20).data
    positions = next(games.batches(1000)).positions
    batch = Batch(positions, features="jumps", frame="ball")
    scaled = getattr(model.get_vec_normalize_env(), "normalize_obs", lambda same: same)
    liked = model.predict(scaled(batch.observations), deterministic=True)[0]
    legal = batch.action_masks[np.arange(len(batch)), liked]
    assert legal.any()
    assert_same(ours.fn(batch)[legal], liked[legal])


def test_a_player_stays_as_it_was_and_comes_back_from_a_file(tmp_path):
    envs = VecEnv(4, id=LADDER, rules="7x5")
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, learning_rate=0.01, seed=0).learn(64)
    model.save(tmp_path / "model")
    early = player(model)
    late = player(model.learn(640))
    loaded = player(MaskablePPO.load(tmp_path / "model", VecEnv(id=LADDER, rules="7x5")))
    games = [
        list(pb.selfplay(games=4, player=one, rules="7x5", opening=4))
        for one in (early, loaded, late)
    ]
    moves = [[game.moves for game in some] for some in games]
    assert moves[0] == moves[1] != moves[2]
    with pytest.raises(ValueError, match="Load it with the one that it learned in"):
        player(MaskablePPO.load(tmp_path / "model"))
    with pytest.raises(ValueError, match="give the rules that it was trained on"):
        early.choose("h10")


def test_what_cannot_be_a_player():
    for wrapper in (gym.wrappers.FlattenObservation, gym.wrappers.NormalizeObservation):
        with pytest.raises(ValueError, match="a wrapper has changed"):
            player(PPO("MlpPolicy", wrapper(gym.make(LADDER))))
    with pytest.raises(ValueError, match="no phutball environment"):
        player(PPO("MlpPolicy", "CartPole-v1"))
    with pytest.raises(TypeError, match="recurrent"):
        player(RecurrentPPO("MlpLstmPolicy", VecEnv(rules="5x5")))
    with pytest.raises(TypeError, match="ARS gives no score"):
        player(ARS("MlpPolicy", VecEnv(rules="5x5")))
    with pytest.raises(TypeError, match="not str"):
        player("model.zip")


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
