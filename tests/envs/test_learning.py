"""What lets an ordinary agent learn: shaping, the ladder and replaced actions, and Ladder-v0."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from helpers import ID, LADDER, assert_same
from pettingzoo.test import api_test

N, S, STOP = 285, 289, 293


def potential(position, side):
    row, rows = int(position.ball[1:]), position.rules.rows
    red = 0 if position.winner else np.linspace(-1, 1, rows)[row - 1]
    return red if side == "red" else -red


@pytest.mark.parametrize(
    ("start", "action", "max_turns", "reward"),
    [
        ("red h10 men h11", N, 9, 2 / 9),
        ("blue h10 men h9", N, 9, 2 / 9),
        ("blue h10 men h11", S, 9, -2 / 9),
        ("blue h4", 0, 9, 0),
        ("red h17 men h18 g18", N, 9, 2 / 9),  # It is on the line, and may still hop back.
        ("red h17 men h18", N, 9, None),
        ("blue h17 men h18", S, 9, None),  # An own goal.
        ("blue h4", STOP, 9, None),  # A forfeit.
        ("blue h10 men h9", N, 1, 2 / 9),  # A game that is cut off keeps its potential.
        ("red h13", 0, 1, 0),
    ],
)
def test_shaping_by_eye(start, action, max_turns, reward):
    options = {"start": start, "max_turns": max_turns}
    shaped, plain = (gym.make(ID, opponent=None, shaping=s, **options) for s in (0.5, 0))
    zoo, position = pb.envs.pettingzoo.env(shaping=0.5, **options), pb.Position.parse(start)
    shaped.reset(), plain.reset(), zoo.reset()
    result, actor = plain.step(action)[1], zoo.agent_selection
    assert (result == 0) == (reward is not None)
    expected = result + 0.5 * (-potential(position, position.turn) if result else reward)
    assert shaped.step(action)[1] == pytest.approx(expected)
    zoo.step(action)
    assert (zoo.rewards[actor], sum(zoo.rewards.values())) == pytest.approx((expected, 0))


@pytest.mark.parametrize("opponent", [None, "greedy", "level:11"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_shaped_episode_sums_to_its_result_less_its_first_potential(opponent, mode):
    options = {"start": ["7x4 b3", "7x4 blue c5"], "opening": 9, "max_turns": 6, "plays": "either"}
    options |= {"opponent": opponent, "on_illegal": "replace"}
    envs = gym.make_vec(ID, 1, shaping=2, autoreset_mode=mode, **options)
    plain, endings = gym.make(ID, **options).unwrapped, set()
    envs.reset(seed=0), plain.reset(seed=0)
    rng = np.random.default_rng(0)
    for _ in range(300):
        first, total, done = plain.position, 0, False
        side = first.turn if not first.winner else None
        while not done:
            action, sign = rng.integers(28, 37), 1 if plain.position.turn == side else -1
            _, result, terminated, truncated, _ = plain.step(action)
            total, done = total + sign * envs.step([action])[1][0], terminated or truncated
        change = potential(plain.position, side) - potential(first, side)
        assert total == pytest.approx(sign * result + 2 * change)
        endings.add(result)
        plain.reset()
        assert mode == "SameStep" or envs.step([0])[1] == [0]
    assert endings == {-1, 0, 1}


@pytest.mark.filterwarnings("ignore::UserWarning")  # They advise against dicts, which masks need.
def test_pettingzoo_gives_each_shaped_reward_once():
    game = pb.envs.pettingzoo.env(start="7x5 b3", opening=12, shaping=1, on_illegal="replace")
    api_test(game, num_cycles=100)
    for seed in range(20):
        game.reset(seed=seed)
        totals = dict.fromkeys(game.agents, 0)
        for agent in game.agent_iter():
            seen, reward, terminated, *_ = game.last()
            totals[agent] += reward
            game.step(None if terminated else seen["action_mask"].nonzero()[0][-1])
        red = (1 if game.position.winner == "red" else -1) + 1 / 3
        assert totals == pytest.approx({"player_0": red, "player_1": -red})


@pytest.mark.parametrize("shaping", [-0.1, float("nan"), float("inf"), "1", None])
def test_bad_shaping_is_refused(shaping):
    with pytest.raises((ValueError, TypeError), match=r"shaping must be (from 0 to|a number)"):
        gym.make(ID, shaping=shaping)


def episode(env, ending, **reset):
    """The level that `reset` and `step` tell, in an episode of one step."""
    level = env.reset(options={"start": "h18 men h19"}, **reset)[1]["level"]
    assert env.step({"win": N, "forfeit": STOP, "cut": 0}[ending])[4]["level"] == level
    return level


def test_the_ladder_follows_the_results():
    env = gym.make(ID, opponent="ladder", max_turns=1)
    endings = ["forfeit", "win", "win", "cut", "forfeit", *["win"] * 17, "forfeit", "win"]
    assert [episode(env, ending) for ending in endings] == [
        1,
        1,
        2,
        3,
        3,
        *range(2, 18),
        17,
        17,
        16,
    ]
    assert [env.reset()[1]["level"] for _ in range(2)] == [17, 17]
    assert episode(pickle.loads(pickle.dumps(env)), "win") == 17
    assert episode(env, "win", seed=0) == 1


@pytest.mark.parametrize("level", [1, 6, 11, 14])
def test_a_level_of_the_ladder_is_that_player(level):
    ours, fixed = (gym.make(ID, opponent=other) for other in ("ladder", f"level:{level}"))
    ours.reset(seed=0), fixed.reset(seed=0)
    for env in [ours, fixed] * (level - 1):
        env.reset(options={"start": "h18 men h19"})
        env.step(N)
    assert ours.reset()[1]["level"] == level
    fixed.reset()
    for action in range(4):
        assert_same(ours.step(action)[:4], fixed.step(action)[:4])


def test_changing_to_the_ladder_and_back():
    env = gym.make(ID, opponent=["random", "greedy"]).unwrapped
    env.reset(options={"start": "h18 men h19"})
    env.set_opponent(" Ladder")
    assert env.step(N)[4]["level"] == 0
    assert [episode(env, "win") for _ in range(2)] == [1, 2]
    env.set_opponent("greedy")
    assert episode(env, "win") == 0
    for opponent, weights in ((["ladder", "greedy"], None), ("ladder", [1] * 17)):
        with pytest.raises(ValueError, match="no weights and cannot be in a list"):
            env.set_opponent(opponent, weights=weights)


@pytest.mark.parametrize("opponent", [None, "greedy", "level:11"])
def test_an_illegal_action_becomes_stop_if_it_can(opponent):
    options = {"start": "h10 men h11 h13", "opponent": opponent, "on_illegal": "replace"}
    env = gym.make(ID, **options)
    env.reset(seed=0), env.step(N)
    twin = copy.deepcopy(env)
    (*ours, info), (*theirs, legal) = env.step(0), twin.step(STOP)
    assert_same((*ours, info), (*theirs, legal | {"illegal": True}))
    assert (legal["illegal"], env.step(0)[4]["illegal"]) == (False, False)
    with pytest.raises(ValueError, match="action must be from 0 to 293"):
        env.step(294)


@pytest.mark.parametrize(
    "start", ["3x3 b2 men b3", "5x5,must-continue jumping c3 men c4 d3 b2"], ids=["turn", "jump"]
)
def test_otherwise_it_becomes_any_legal_action(start):
    position = pb.Position.parse(start)
    envs = gym.make_vec(ID, 4000, start=position, opponent=None, on_illegal="replace")
    envs.reset(seed=0)
    assert envs.step([position.rules.num_actions - 1] * 4000)[4]["illegal"].all()
    outcomes = [position.step(action) for action in np.flatnonzero(position.action_mask())]
    counts = [envs.positions.count(outcome) for outcome in outcomes]
    np.testing.assert_allclose(counts, 4000 / len(outcomes), rtol=0.15)


def test_ladder_v0_is_the_plain_game_with_six_options():
    options = {"frame": "ball", "shaping": 1, "opponent": "ladder", "on_illegal": "replace"}
    ours, plain = gym.make_vec(LADDER, 8), gym.make_vec(ID, 8, plays="either", opening=4, **options)
    assert_same(ours.reset(seed=0), plain.reset(seed=0))
    for actions in np.random.default_rng(0).integers(294, size=(100, 8)):
        assert_same(ours.step(actions), plain.step(actions))
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(LADDER).unwrapped)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_ladder_v0_equals_sync_and_pickles(mode):
    options = {"rules": "7x5", "max_turns": 14}
    native = gym.make_vec(LADDER, 6, autoreset_mode=mode, threads=2, **options)
    sync = gym.make_vec(LADDER, 6, "sync", {"autoreset_mode": mode}, **options)
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    rng, teacher, levels = np.random.default_rng(0), pb.players.Engine(nodes=200), set()
    for step in range(400):
        actions = [
            rng.integers(44)
            if position.winner or rng.random() < 0.05
            else position.actions(teacher.choose(position), frame="ball")[0]
            for position in native.positions
        ]
        assert_same(result := native.step(actions), sync.step(actions))
        levels.update(result[4]["level"])
        if mode == AutoresetMode.DISABLED and (done := result[2] | result[3]).any():
            mask = {"reset_mask": done}
            assert_same(native.reset(options=mask), sync.reset(options=dict(mask)))
        if step % 7 == 0:
            native = pickle.loads(pickle.dumps(native))
    assert levels >= set(range(1, 14))
