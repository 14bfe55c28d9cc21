"""A search works beside its evaluator, and asks it once."""

import collections
import os
import signal
import threading

import numpy as np
import phutball as pb
import pytest
from helpers import Hashed
from phutball.players import Mcts

GAMES = {"rules": "9x7", "opening": 6, "max_turns": 12}


def played(evaluator, **options):
    player = Mcts(evaluator, simulations=8, name="net", version="1")
    return pb.selfplay(games=300, player=player, **GAMES | options).table()


def test_the_evaluator_stays_on_its_thread_and_may_write_over_its_answers():
    network, threads = Hashed(), set()
    kept = np.zeros((70, 72), np.float32), np.zeros(70, np.float32)

    def thrifty(batch):
        threads.add(threading.get_ident())
        for array, answer in zip(kept, network(batch), strict=True):
            array[:] = np.nan
            array[: len(batch)] = answer
        return [array[: len(batch)] for array in kept]

    assert played(thrifty, batch_size=70, threads=3) == played(Hashed(), threads=1)
    assert threads == {threading.get_ident()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_both_processes_finish_after_a_fork_in_the_evaluator():
    network, parent, children = Hashed(), os.getpid(), []

    def forking(batch):
        if len(network.sizes) in (9, 50, 333) and os.getpid() == parent:
            children.append(os.fork())
            if not children[-1]:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(60)
        return network(batch)

    expected, is_same = played(Hashed()), False
    try:
        is_same = played(forking, batch_size=70, threads=3) == expected
    finally:
        if os.getpid() != parent:
            os._exit(not is_same)
    assert (is_same, len(children) > 2) == (True, True)
    assert {os.waitpid(child, 0)[1] for child in children} == {0}


@pytest.mark.parametrize("frame", ["mover", "ball"])
def test_a_game_asks_nothing_again_within_two_searches(frame):
    network, asked = Hashed(sharpness=60), []

    def evaluate(batch):
        asked.extend(batch.positions)
        return network(batch)

    player = Mcts(evaluate, simulations=32, frame=frame, version="1")
    data = pb.selfplay(games=1, player=player, batch_size=1, **GAMES | {"opening": 0})
    latest, gaps = {}, collections.Counter()
    for index, position in enumerate(asked):
        gaps[index - latest.get(position, -99) <= 33] += 1
        latest[position] = index
    assert gaps[True] == 0
    assert 100 < len(asked) < 33 * len(next(data.batches(999)))


@pytest.mark.parametrize("frame", ["mover", "ball"])
def test_remembered_answers_give_what_a_fresh_search_does(frame):
    """`search` keeps no answers. Without noise, its value is that of the game's own search."""
    player = Mcts(Hashed(), simulations=24, exploration=0, frame=frame)
    (batch,) = pb.selfplay(games=30, player=player, **GAMES).batches(9999, frame=frame)
    found = player.search(batch.positions)
    assert (found.actions == batch.actions).mean() > 0.98
    assert np.isclose(found.values, batch.search_values, atol=1e-6).mean() > 0.98
