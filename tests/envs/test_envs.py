import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from helpers import ID, assert_same

N, S, STOP = 285, 289, 293
SETTINGS = [
    {"opponent": None, "rules": "5x4", "max_turns": 12},
    {"opponent": "random", "rules": "5x3,must-continue", "plays": "either", "opening": 5},
    {"rules": "7x5", "plays": "second", "start": ["c3", "blue c4 men c5"], "max_turns": 9},
    {"opponent": None, "max_episode_steps": 7},
]


@pytest.mark.parametrize("options", [{}, *SETTINGS[:3]])
def test_check_env_gives_no_warning(options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(ID, **options).unwrapped)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("options", SETTINGS)
def test_native_equals_sync(options, mode):
    native = gym.make_vec(ID, 6, autoreset_mode=mode, **options)
    sync = gym.make_vec(ID, 6, "sync", {"autoreset_mode": mode}, **options)
    assert (native.observation_space, native.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    assert_same(native.reset(seed=2**70), sync.reset(seed=2**70))
    rng, episodes = np.random.default_rng(0), 0
    for step in range(200):
        careless = rng.integers(native.single_action_space.n, size=6)
        actions = np.where(rng.random(6) < 0.05, careless, native.sample_actions())
        result = native.step(actions)
        assert_same(result, sync.step(actions))
        assert_same(native.action_masks(), result[4]["action_mask"].astype(bool))
        done = result[2] | result[3]
        episodes += done.sum()
        if mode == AutoresetMode.DISABLED and done.any():
            mask = {"reset_mask": done}
            assert_same(native.reset(options=mask), sync.reset(options=dict(mask)))
            assert "reset_mask" in mask
        if step == 100:
            seeds = [1, None, 3, None, None, 2**64]
            assert_same(native.reset(seed=seeds), sync.reset(seed=seeds))
    assert episodes > 20


@pytest.mark.parametrize("opponent", [None, "greedy"])
def test_threads_change_nothing(opponent):
    options = {"rules": "5x5", "opponent": opponent, "autoreset_mode": "SameStep"}
    one, many = (gym.make_vec(ID, 5000, threads=threads, **options) for threads in (1, 3))
    assert_same(one.reset(seed=1), many.reset(seed=1))
    for _ in range(6):
        actions = one.sample_actions()
        ours, theirs = one.step(actions), many.step(actions)
        assert_same(ours[:4], theirs[:4])
        assert_same(ours[4]["action_mask"], theirs[4]["action_mask"])
    assert ours[2].any()
    assert_same(ours[0], np.array([position.observation() for position in many.positions]))


@pytest.mark.parametrize("opponent", [None, "greedy"])
@pytest.mark.parametrize(
    ("start", "action", "reward"),
    [
        ("red h18 men h19", N, 1),
        ("blue h18 men h19", S, -1),
        ("blue h2 men h1", N, 1),
        ("red h2 men h1", S, -1),
    ],
)
def test_the_reward_goes_to_whoever_acted(start, action, reward, opponent):
    env = gym.make(ID, start=start, opponent=opponent, max_turns=1)
    env.reset()
    observation, got, terminated, truncated, info = env.step(action)
    assert (got, terminated, truncated, info["illegal"]) == (reward, True, False, False)
    assert np.flatnonzero(info["action_mask"]).tolist() == [STOP]
    assert_same(observation, pb.Position.parse(start).step(action).observation())


@pytest.mark.parametrize(("start", "to_move"), [("red h3 men h2", 0), ("blue h17 men h18", 1)])
def test_the_opponents_goal_is_a_loss(start, to_move):
    env = gym.make(ID, start=start)
    info = env.reset()[1]
    assert (info["to_move"], info["ball_row"]) == (to_move, 3)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["ball_row"]) == (-1, True, 1)


def test_a_game_that_the_opponent_ends_at_once_is_reported_by_the_first_step():
    env = gym.make(ID, start="h17 men h18", plays="second", on_illegal="raise")
    assert np.flatnonzero(env.reset()[1]["action_mask"]).tolist() == [STOP]
    assert env.step(STOP)[1:4] == (-1, True, False)


def test_the_opponent_waits_for_the_whole_turn():
    env = gym.make(ID, start="h10 men h11 h13")
    env.reset(seed=0)
    assert env.step(N)[0][2].all()
    assert env.unwrapped.position.men == ("h13",)
    env.step(STOP)
    assert len(env.unwrapped.position.men) == 2


def test_forfeit_truncation_and_reset():
    env = gym.make(ID, opponent=None, max_turns=2)
    first = env.reset(seed=0)
    _, reward, terminated, _, info = env.step(STOP)
    assert (reward, terminated, info["illegal"]) == (-1, True, True)
    with pytest.raises(ValueError, match="call reset"):
        env.step(0)
    for _ in range(2):
        assert_same(env.reset(), first)
        assert [env.step(action)[1:4] for action in (0, 1)] == [(0, False, False), (0, False, True)]


@pytest.mark.parametrize(
    ("plays", "max_turns", "side"),
    [("first", 1, "red"), ("second", 2, "blue"), ("first", 2, "red")],
)
def test_a_game_that_is_cut_off_ends_in_the_agents_frame(plays, max_turns, side):
    options = {"start": "h5 men g6", "plays": plays, "max_turns": max_turns, "opponent": "random"}
    env = gym.make(ID, **options)
    env.reset(seed=1)
    observation, _, _, truncated, info = env.step(0)
    end = env.unwrapped.position
    view = pb.Position(end.ball, end.men, turn=side)
    assert (truncated, info["to_move"]) == (True, end.turn == "blue")
    assert_same(observation, view.observation())
    assert_same(info["action_mask"].astype(bool), view.action_mask())
    assert_same(pickle.loads(pickle.dumps(env)).unwrapped.action_masks(), view.action_mask())
    for mode in AutoresetMode:
        envs = gym.make_vec(ID, 300, autoreset_mode=mode, **options)
        envs.reset(seed=[1] * 300)
        observations, *_, infos = envs.step([0] * 300)
        assert_same(list(infos.get("final_obs", observations)), [observation] * 300)
        for _ in range(300):
            assert infos["action_mask"][np.arange(300), envs.sample_actions()].all()


@pytest.mark.parametrize("make", [gym.make, gym.make_vec], ids=["single", "vector"])
def test_an_unseeded_first_episode_can_be_repeated(make):
    env, other = (
        make(ID, opening=4, **{"num_envs": 3} if make is gym.make_vec else {}) for _ in "ab"
    )
    twin, first = copy.deepcopy(env), env.reset()
    assert_same(twin.reset(), first)
    assert (env.reset()[0] != first[0]).any()
    assert (other.reset()[0] != first[0]).any()
    assert_same(other.reset(seed=env.np_random_seed), first)


@pytest.mark.parametrize("make", [gym.make, gym.make_vec], ids=["single", "vector"])
def test_what_would_be_ignored_gives_a_warning(make):
    env = make(ID)
    with pytest.warns(UserWarning, match=r"ignores the options \['strat'\]. It takes \['start'"):
        env.reset(options={"strat": "h7"})
    for name in ("opponent", "max_turns", "start"):
        with pytest.warns(UserWarning, match=f"no effect .* a new one with {name}="):
            setattr(env.unwrapped, name, None)
    with warnings.catch_warnings(action="error"):
        env.unwrapped.note = 1
        pb.envs.pettingzoo.env().reset(options={"strat": "h7"})
        type("Mine", (pb.envs.PhutballEnv,), {})().opponent = "an attribute of my own"


@pytest.mark.parametrize("options", [{"disable_env_checker": True}, {"max_episode_steps": -1}])
def test_make_vec_takes_what_make_takes(options):
    native, sync = gym.make_vec(ID, 2, **options), gym.make_vec(ID, 2, "sync", **options)
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    assert_same(native.step([0, 1]), sync.step([0, 1]))


def test_positions_are_made_once_for_each_change():
    envs = gym.make_vec(ID, 2, opponent=None)
    envs.reset()
    assert envs.positions is envs.positions
    envs.step([0, 1])
    assert [position.men for position in envs.positions] == [("a1",), ("b1",)]
    envs.reset()
    assert envs.positions == (pb.Position(),) * 2


def test_starts_and_openings():
    envs = gym.make_vec(ID, 64, start=["h7", "h9"], opening=3, opponent=None)
    envs.reset(seed=0)
    assert {(p.ball, len(p.men), p.turn) for p in envs.positions} == {
        ("h7", 3, "red"),
        ("h9", 3, "red"),
    }
    envs.reset(options={"start": "c3"})
    assert {position.ball for position in envs.positions} == {"c3"}
    assert gym.make(ID, start=pb.Position(rules="9x7")).action_space.n == 72
    either = gym.make_vec(ID, 64, plays="either").reset(seed=0)[1]
    assert set(either["to_move"]) == {0, 1}


@pytest.mark.parametrize(
    ("actions", "error", "why"),
    [
        ([0, 0, STOP], pb.IllegalMoveError, "environment 2: action 293 is illegal"),
        ([0, -1, 0], ValueError, "environment 1: action -1 is outside 0 to 293"),
        ([0, 0, 2**70], ValueError, "actions"),
        (np.array([0, 0, 2**64 - 1], np.uint64), ValueError, "18446744073709551615"),
        ([0, 0], ValueError, r"shape \(3,\), not \(2,\)"),
        ([[0], [0], [0]], ValueError, "shape"),
        (np.zeros(3), TypeError, "integers, not float64"),
        ([True] * 3, TypeError, "integers, not bool"),
        (None, TypeError, "NoneType"),
    ],
)
def test_a_refused_batch_changes_no_game(actions, error, why):
    envs = gym.make_vec(ID, 3, on_illegal="raise")
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    with pytest.raises(error, match=why):
        envs.step(actions)
    assert_same(envs.step([1, 2, 3]), twin.step(np.array([3, 0, 2, 0, 1], np.uint8)[::-2]))


@pytest.mark.parametrize(
    "options",
    [
        {"rules": "99x9"},
        {"start": "h19"},
        {"start": []},
        {"opening": 300},
        {"max_turns": 0},
        {"plays": "third"},
        {"on_illegal": None},
        {"render_mode": "film"},
        {"autoreset_mode": "never"},
        {"threads": 0},
        {"num_envs": 10**10},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(options))}|rows"):
        gym.make_vec(ID, **options)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_go_on_alike_from_mid_jump(clone):
    options = {"start": "9x7 d5 men d6 e7", "opponent": "random", "max_turns": 9}
    envs, env = gym.make_vec(ID, 4, **options), gym.make(ID, **options)
    envs.reset(), envs.step([63] * 4), env.reset(), env.step(63)
    twins, twin = clone(envs), clone(env)
    assert twin.unwrapped.position.is_jumping
    assert_same(twin.step(71), env.step(71))
    for _ in range(30):
        assert_same(twins.step(twins.sample_actions()), envs.step(envs.sample_actions()))


def test_returned_arrays_belong_to_the_caller():
    envs = gym.make_vec(ID, 4, opponent=None)
    envs.reset(seed=0)
    first = envs.step(envs.sample_actions())
    kept = copy.deepcopy(first)
    for _ in range(5):
        later = envs.step(envs.sample_actions())
        for array in (*later[:4], *later[4].values()):
            array[...] = 0
    assert_same(first, kept)


def test_sampling_is_uniform_over_legal_actions():
    envs = gym.make_vec(ID, 9000, start="3x3 b2 men b3", opponent=None)
    legal = envs.reset(seed=0)[1]["action_mask"][0]
    counts = np.bincount(envs.sample_actions(), minlength=18)
    np.testing.assert_allclose(counts, legal / legal.sum() * 9000, rtol=0.12)


def test_vector_wrappers():
    envs = gym.make_vec(ID, 4, rules="5x5")
    other = gym.make_vec(ID, 4, autoreset_mode=AutoresetMode.DISABLED)
    assert envs.metadata["autoreset_mode"] != other.metadata["autoreset_mode"]
    wrapped = wrappers.FlattenObservation(wrappers.DtypeObservation(envs, np.float32))
    wrapped = wrappers.NormalizeReward(wrappers.RecordEpisodeStatistics(wrapped))
    wrapped.reset(seed=0)
    returns = set()
    for _ in range(60):
        observations, *_, infos = wrapped.step(envs.sample_actions())
        if "episode" in infos:
            returns.update(infos["episode"]["r"][infos["_episode"]])
    assert [info["ball_row"] for info in wrappers.DictInfoToList(other).reset()[1]] == [10] * 4
    assert (observations.shape, observations.dtype) == ((4, 75), np.float32)
    assert {-1} <= returns <= {-1, 1}


def test_text_rendering(capsys):
    envs = gym.make_vec(ID, 2, render_mode="ansi")
    envs.reset()
    assert envs.render() == (str(pb.Position()),) * 2
    gym.make(ID, render_mode="human").reset()
    assert capsys.readouterr().out.strip() == str(pb.Position()).strip()
