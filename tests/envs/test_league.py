"""A list of opponents, which can change during training."""

import copy
import gc
import pickle
import weakref

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_same, first_jump, last_legal
from phutball.players import Function, Policy


class Corner:
    """Places men from a row of its own upward, so that a board shows whom it was played against."""

    def __init__(self, row):
        self.first, self.calls = 15 * (19 - row), []

    def __call__(self, batch):
        self.calls.append(len(batch))
        return self.first + batch.action_masks[:, self.first :].argmax(axis=1)


def rows_of_men(envs):
    return np.array([max(int(man[1:]) for man in position.men) for position in envs.positions])


def test_each_game_is_drawn_an_opponent_who_gets_one_call():
    corners = [Corner(row) for row in (5, 6, 7)]
    envs = gym.make_vec(ID, 3000, opponent=[Policy(corner) for corner in corners])
    drawn = envs.reset(seed=0)[1]["opponent"]
    assert_same(envs.step(np.zeros(3000, int))[4]["opponent"], drawn)
    assert_same(rows_of_men(envs), drawn + 5)
    assert [corner.calls for corner in corners] == [[count] for count in np.bincount(drawn)]
    assert np.bincount(drawn).min() > 900
    envs.set_opponent(["greedy"] * 5, weights=[0, 1, 0, 3, 0])
    shares = np.bincount(envs.reset()[1]["opponent"], minlength=5) / 3000
    assert (shares[::2].any(), shares[3]) == (False, pytest.approx(0.75, abs=0.03))


def test_games_under_way_keep_their_opponent():
    gone, old, new = (Corner(row) for row in (5, 6, 7))
    envs = gym.make_vec(ID, 100, opponent=[Policy(gone), Policy(old)])
    before, anew = envs.reset(seed=0)[1]["opponent"], np.arange(100) < 50
    envs.set_opponent([Policy(old), Policy(new)])
    envs.reset(options={"reset_mask": anew})
    for each in (pickle.loads(pickle.dumps(envs)), envs):
        drawn = each.step(np.zeros(100, int))[4]["opponent"]
        assert_same(drawn[~anew], before[~anew])
        assert_same(rows_of_men(each), drawn + 5 + anew)
    assert [len(corner.calls) for corner in (gone, old, new)] == [1, 1, 1]


def test_a_retired_opponent_is_let_go():
    corner = Corner(5)
    envs, freed = gym.make_vec(ID, 2, opponent=[Policy(corner)]).unwrapped, weakref.ref(corner)
    envs.spec = corner = None  # Gymnasium's spec keeps the arguments.
    envs.reset()
    envs.set_opponent("greedy")
    gc.collect()
    assert freed() is not None
    envs.reset()
    envs.set_opponent("random")
    assert freed() is None


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_native_and_sync_environments_are_equal(mode):
    league = ["random", Policy(last_legal), Function(first_jump), "level:11"]
    options = {"opponent": league, "rules": "7x5", "opening": 3, "plays": "either", "max_turns": 12}
    ours = gym.make_vec(ID, 6, autoreset_mode=mode, **options)
    theirs = gym.make_vec(ID, 6, "sync", {"autoreset_mode": mode}, **options)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    changes = {40: (league[1:3], [1, 4]), 41: (league[::-1], None), 90: ("greedy", None)}
    seen = set()
    for step in range(130):
        if step in changes:
            ours.set_opponent(changes[step][0], weights=changes[step][1])
            theirs.call("set_opponent", changes[step][0], weights=changes[step][1])
        actions = ours.sample_actions()
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        seen.update(result[4]["opponent"])
        ours = copy.deepcopy(ours)
    assert seen == {0, 1, 2, 3}


def test_one_opponent_plays_as_ever_and_is_reported_only_from_a_list():
    plain, listed = (gym.make(ID, opponent=who, opening=5) for who in ("random", ["random"]))
    assert_same(plain.reset(seed=0)[0], listed.reset(seed=0)[0])
    observation, *_, info = plain.step(0)
    assert_same(listed.step(0)[::4], (observation, {**info, "opponent": 0}))
    assert "opponent" not in info


@pytest.mark.parametrize(
    ("opponent", "weights", "error", "why"),
    [
        ([], None, ValueError, "needs 1 to 1024, not 0"),
        (["greedy", "gredy"], None, pb.NotationError, "opponent 1: cannot read"),
        (["greedy", None], None, TypeError, "opponent 1: a player must be"),
        ({"greedy": 2}, None, TypeError, "as a list, not a dict"),
        (None, None, ValueError, "cannot change between self-play"),
        (["greedy"] * 2, [1], ValueError, r"weights must have shape \(2,\), not \(1,\)"),
        (["greedy"] * 2, [1, -1], ValueError, "weight 1 is -1"),
        (["greedy"] * 2, [np.nan, 1], ValueError, "weight 0 is NaN"),
        (["greedy"] * 2, [0, 0], ValueError, "weight above 0"),
        (["greedy"] * 2, ["a", "b"], TypeError, "weights must be numbers"),
    ],
)
def test_a_refused_league_changes_nothing(opponent, weights, error, why):
    envs = gym.make_vec(ID, 9, opponent=["random", "level:5"])
    twin = copy.deepcopy(envs)
    with pytest.raises(error, match=why):
        envs.set_opponent(opponent, weights=weights)
    assert_same(envs.reset(seed=0), twin.reset(seed=0))
    assert_same(envs.step([0] * 9), twin.step([0] * 9))


def test_self_play_takes_no_opponent_later():
    with pytest.raises(ValueError, match="make a new one"):
        gym.make_vec(ID, 2, opponent=None).set_opponent("greedy")
    with pytest.warns(UserWarning, match="set_opponent"):
        gym.make_vec(ID, 2).opponent = "random"


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_quick_opponent_plays_alike_beside_a_slow_one(mode):
    """With only quick ones, a step takes a path that has no need to be undone."""
    options = {"rules": "7x5", "plays": "either", "opening": 8, "max_turns": 9}
    quick, slow = (gym.make_vec(ID, 100, autoreset_mode=mode, **options) for _ in range(2))
    for envs, unused in ((quick, "random"), (slow, "alphabeta")):
        envs.set_opponent(["greedy", "level:5", unused], weights=[1, 1, 0])
    assert_same(quick.reset(seed=0), slow.reset(seed=0))
    for _ in range(30):
        actions = quick.sample_actions()
        assert_same(quick.step(actions), slow.step(actions))
