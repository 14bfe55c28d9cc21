import copy
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_same, flat, last_legal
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


def test_a_batch_has_its_positions_and_can_be_built_by_hand():
    batches = []
    player = Policy(lambda b: batches.append(b) or last_legal(b), version="1")
    data = pb.selfplay(games=3, player=player, opening=9)
    assert list(batches[0].positions) == [game.positions[0] for game in data]
    for batch in batches:
        again = pb.players.Batch(batch.positions)
        assert_same(
            [again.observations, again.action_masks], [batch.observations, batch.action_masks]
        )
    built = pb.players.Batch(["9x7", "blue d3 men d2"], features="jumps")
    assert (len(built), built.positions[1].turn) == (2, "blue")
    assert_same(built.observations, built.positions.observations(features="jumps"))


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
        pb.selfplay(games=2, player=Policy(lambda batch: answer, version="1"))


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize("kind", [Policy, pb.players.Mcts])
def test_an_owner_whose_method_is_the_opponent_is_collected(make, kind):
    class Learner:
        def __init__(self):
            self.envs = make(
                ID,
                opponent=kind(self.act, **({} if kind is Policy else {"simulations": 1})),
                plays="second",
            ).unwrapped

        def act(self, batch):
            gc.collect()
            return last_legal(batch) if kind is Policy else flat(batch)

    envs = Learner().envs
    envs.reset()  # The environment alone keeps its opponent alive.
    assert envs.action_masks().any()
    freed = weakref.ref(envs)
    del envs
    gc.collect()
    assert freed() is None


def test_an_opponent_that_uses_its_environment_is_told_what_to_use():
    env = gym.make(ID, opponent=Policy(lambda batch: env.unwrapped.position))
    env.reset()
    with pytest.raises(RuntimeError, match=r"inside its own step.*batch\.observations"):
        env.step(0)
    assert env.unwrapped.position == pb.Position()


def test_another_thread_renders_while_the_games_are_stepped():
    envs = gym.make_vec(ID, 256, opponent=Policy(last_legal), render_mode="ansi", rules="9x7")
    envs.reset(seed=0)
    with ThreadPoolExecutor(1) as viewer:
        frames = viewer.submit(lambda: [(envs.render(), envs.action_masks()) for _ in range(50)])
        while not frames.done():
            envs.step(envs.sample_actions())
    assert len({frame for frame, _ in frames.result()}) > 1


def test_an_opponent_that_waits_for_such_a_thread_does_not_hang():
    with ThreadPoolExecutor(1) as helper:
        env = gym.make(ID, opponent=Policy(lambda _: helper.submit(env.action_masks).result()))
        env = env.unwrapped
        env.reset()
        with pytest.raises(RuntimeError, match="another thread has been in a step"):
            env.step(0)
