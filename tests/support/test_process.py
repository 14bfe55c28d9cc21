"""Ctrl-C, forks and imports."""

import multiprocessing
import subprocess
import sys
import threading

import gymnasium as gym
import phutball as pb
import pytest
from helpers import ID, assert_ctrl_c_stops


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "pb.perft(pb.Position(), 9)"),
        ("import collections", "collections.deque(crowded().jumps(), 0)"),
        ("pb.selfplay", "pb.selfplay(games=10**10, threads=1)"),
        ("pb.selfplay", "pb.selfplay(games=10**10, threads=2)"),
        ("pb.selfplay", "pb.tournament(['greedy', 'alphabeta:seconds=100'], threads=3)"),
        ("", "pb.players.AlphaBeta(depth=60).choose('h10')"),
        ("", "pb.players.Mcts(simulations=50_000).search(['h10'] * 500)"),
        ("", "pb.players.Mcts(flat, simulations=999).search(['h10'] * 5000)"),
        ("", "pb.tactics.puzzles('force', count=10**6)"),
        (
            "",
            "pb.tactics.defences(crowded(), max_nodes=10**15)",
        ),
        ("e = gym.make_vec(ID, 2, opponent='alphabeta:seconds=100'); e.reset()", "e.step([0, 0])"),
    ],
)
def test_ctrl_c_stops_long_calls(setup, call):
    assert_ctrl_c_stops(setup, call)


def threaded_work():
    envs = gym.make_vec(ID, 5000, threads=2)
    envs.reset(seed=0)
    envs.step(envs.sample_actions())
    return envs.positions[-1], pb.selfplay(games=2000, threads=2)[-1]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_everything_works_in_a_forked_child():
    expected = threaded_work()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_work).get(60) == expected


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("shuffle", [False, True])
def test_batches_go_on_in_a_forked_child(shuffle):
    batches = pb.selfplay(games=90_000, player="random", rules="5x3").batches(4096, shuffle=shuffle)
    next(batches)

    def total():
        return sum(int(batch.actions.sum()) for batch in batches)

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(total()), daemon=True)
    child.start()
    assert receiver.poll(30)
    assert receiver.recv() == total() > 0


@pytest.mark.parametrize("drained", [False, True])
def test_batches_leave_no_thread_behind(drained):
    data = pb.selfplay(games=30_000, player="random", rules="5x3")
    before, batches = set(threading.enumerate()), data.batches(4096)
    next(batches)
    started = set(threading.enumerate()) - before
    if drained:
        list(batches)
    else:
        del batches
    for thread in started:
        thread.join(10)
    assert started
    assert not any(thread.is_alive() for thread in started)


def test_importing_loads_nothing_heavy():
    heavy = {
        "pyarrow",
        "pandas",
        "PIL",
        "torch",
        "dask",
        "anywidget",
        "pettingzoo",
        "click",
        "tqdm",
    }
    code = "import sys, phutball; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "phutball.envs" in loaded
    assert not heavy & loaded


@pytest.mark.parametrize("progress", [False, True])
def test_a_job_leaves_the_start_method_open_and_no_thread_behind(progress):
    code = (
        "import multiprocessing, threading, phutball as pb\n"
        f"pb.selfplay(games=1, progress={progress})\n"
        "multiprocessing.set_start_method('spawn'); print(threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"
