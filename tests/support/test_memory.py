"""With little memory to spare, a large call works or raises MemoryError. It never aborts."""

import subprocess
import sys

import pytest
from helpers import HERE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc and RLIMIT_AS")

CODE = """
import resource, gymnasium as gym, phutball as pb
from helpers import ID, crowded, flat
from phutball.players import Mcts
{setup}
used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {spare} * 2**20,) * 2)
try:
    {call}
    print('worked')
except MemoryError:
    print('MemoryError')
"""
MANY = "many = pb.Positions([pb.Position()] * 10**6)"
SEARCH = "Mcts({}simulations={}, exact=False).search([pb.Position()] * {}, threads=1)"


@pytest.mark.parametrize(
    ("spare", "setup", "call", "outcome"),
    [
        (1000, "", SEARCH.format("", 1, 10**6), "MemoryError"),
        (200, "", SEARCH.format("", 1, 4 * 10**6), "MemoryError"),
        (400, "", SEARCH.format("", 1, 60_000), "worked"),
        (100, "", SEARCH.format("flat, ", 200, 1000), "worked"),
        (20, "", SEARCH.format("flat, ", 100_000, 1), "MemoryError"),
        (100, "", "pb.perft(crowded(), 1)", "MemoryError"),
        (150, "", "crowded().afterstates(max_jumps=10**6)", "MemoryError"),
        (100, "", "gym.make_vec(ID, 2**20)", "MemoryError"),
        (100, "", "pb.Positions([pb.Position()] * 10**6)", "MemoryError"),
        (100, MANY, "many.observations(threads=1)", "MemoryError"),
        (100, MANY, "many.step([0] * len(many), threads=1)", "MemoryError"),
        (100, MANY, "many[::-1]", "MemoryError"),
        (100, MANY + "; boards = many.boards", "many.from_arrays(boards)", "MemoryError"),
        (100, "", "pb.Positions([crowded()] * 10**5).jumps(threads=1)", "MemoryError"),
        (300, "", "pb.Positions([crowded()] * 10**5).jumps(threads=2)", "MemoryError"),
        (50, "found = pb.Positions([crowded()] * 20_000).jumps()", "found.moves", "MemoryError"),
        (100, "envs = gym.make_vec(ID, 2**20, rules='3x1')", "envs.reset()", "MemoryError"),
        (100, "data = pb.selfplay(games=10_000)", "next(data.batches(2**20))", "MemoryError"),
    ],
)
def test_a_large_call(spare, setup, call, outcome):
    code = CODE.format(spare=spare, setup=setup, call=call)
    result = subprocess.run([sys.executable, "-c", code], cwd=HERE, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, f"{outcome}\n"), result.stderr
