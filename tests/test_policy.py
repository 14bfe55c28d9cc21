import copy
import threading

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_same, last_legal
from phutball.players import Policy


def test_one_call_serves_every_waiting_game():
    calls = []

    def watched(batch):
        calls.append((len(batch), threading.get_ident()))
        assert batch.observations.shape == (len(batch), 3, 7, 5)
        assert (batch.observations.dtype, batch.action_masks.dtype) == (np.int8, np.bool_)
        return last_legal(batch)

    options = {"games": 300, "blue": "random", "rules": "7x5", "threads": 3}
    data = pb.selfplay(red=Policy(watched), **options)
    assert max(calls) == calls[0] == (300, threading.get_ident())
    assert len(calls) <= max(map(len, data.table()["actions"].to_pylist()))
    assert pb.selfplay(red=Policy(watched), batch_size=7, **options).table() == data.table()
    for position, move in zip(data[0].positions[::2], data[0].moves[::2], strict=False):
        assert Policy(last_legal).choose(position) == move


class Oops(BaseException):
    pass


def test_its_exception_reaches_the_caller_and_changes_no_game():
    failure, healthy = Oops(), True

    def fragile(batch):
        if not healthy:
            raise failure
        return last_legal(batch)

    envs = gym.make_vec(ID, 3, opponent=Policy(fragile))
    envs.reset(seed=0)
    twin, healthy = copy.deepcopy(envs), False
    for call in (
        lambda: envs.step([1, 2, 3]),
        lambda: pb.selfplay(games=3, player=Policy(fragile)),
        lambda: pb.tournament([Policy(fragile), "greedy"], games=2),
    ):
        with pytest.raises(Oops) as caught:
            call()
        assert caught.value is failure
    healthy = True
    assert_same(envs.step([1, 2, 3]), twin.step([1, 2, 3]))


@pytest.mark.parametrize(
    ("answer", "error", "why"),
    [
        ([0, 293], pb.IllegalMoveError, "row 1 of its batch: action 293 is illegal"),
        ([-1, 0], ValueError, "row 0 of its batch: action -1 is outside"),
        ([[0], [0]], ValueError, r"shape \(2,\), not \(2, 1\)"),
        ([0.0, 1.0], TypeError, "integers, not float64"),
        (None, TypeError, "NoneType"),
    ],
)
def test_a_bad_answer_is_a_clear_error(answer, error, why):
    with pytest.raises(error, match=why):
        pb.selfplay(games=2, player=Policy(lambda batch: answer))
