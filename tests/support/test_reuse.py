"""Large arrays and trees reuse their memory, but never while a caller can see it."""

import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import phutball as pb
import pyarrow as pa
import pytest
from helpers import HERE, ID, assert_same, flat
from phutball.players import Mcts

HOLDS = {
    "itself": lambda array: array,
    "a view": lambda array: array[3:].view(np.bool_).T,
    "a memoryview": memoryview,
    "DLPack": np.from_dlpack,
    "Arrow": lambda array: pa.py_buffer(array),
}


@pytest.mark.parametrize("hold", HOLDS.values(), ids=HOLDS)
def test_whatever_holds_an_array_keeps_it_as_it_is(hold):
    envs = gym.make_vec(ID, 256, opponent=None)
    envs.reset(seed=0)
    held, copies = [], []
    for step in range(120):
        observations = envs.step(envs.sample_actions())[0]
        if step % 3 == 0:
            held.append(hold(observations))
            copies.append(np.array(held[-1]))
    assert_same([np.asarray(array) for array in held], copies)


def test_an_array_that_was_dropped_is_made_anew_in_the_same_memory():
    many = pb.Positions(["h10"] * 500)
    first = many.observations()
    address, expected = first.ctypes.data, first.copy()
    first[:] = 7
    first.flags.writeable = False
    del first
    second = many.observations()
    assert (second.ctypes.data, second.flags.writeable) == (address, True)
    assert_same(second, expected)


def test_an_evaluator_may_keep_or_spoil_its_batches():
    kept = []

    def keeping(batch):
        kept.append(batch)
        return flat(batch)

    def spoiling(batch):
        batch.action_masks[:] = True
        return flat(batch)

    results = [
        Mcts(each, simulations=8).search(["h10 men h11"] * 300) for each in (keeping, spoiling)
    ]
    assert_same(results[0].policy, results[1].policy)
    assert len({batch.positions for batch in kept}) == len(kept) == 9
    for batch in kept:
        assert_same(batch.observations, batch.positions.observations())


FAULTS = """
import resource, gymnasium as gym, numpy as np, phutball as pb
answer = np.zeros((1024, 294), np.float32), np.zeros(1024, np.float32)
search, many = pb.players.Mcts(lambda batch: answer).search, pb.Positions(["h10"] * 1024)
envs = gym.make_vec("phutball/Phutball-v0", 1024)
envs.reset()
for _ in range(3):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    {}
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it sets an option of glibc's")
@pytest.mark.parametrize(
    "work", ["search(many)", "for _ in range(64): envs.step(envs.sample_actions())"]
)
def test_few_pages_are_faulted_in_on_a_dask_worker(work):
    """Fresh arrays would take 300 pages for each of the 64 steps."""
    env = os.environ | {"MALLOC_TRIM_THRESHOLD_": "65536"}
    command = [sys.executable, "-c", FAULTS.format(work)]
    assert int(subprocess.check_output(command, cwd=HERE, env=env)) < 2000
