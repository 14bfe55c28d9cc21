"""Slow jobs store their games as they end."""

import time

import phutball as pb
import pytest
from helpers import files_in, last_legal
from phutball.datasets.dataset import games_of
from phutball.players import Policy

pytestmark = pytest.mark.filterwarnings("ignore:.*is unfinished")


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_shard_is_stored_in_parts(tmp_path, shard_by, threads):
    shard_by(checkpoint_seconds=0)
    shard_by(part_seconds=0.001)
    job = {"games": 16, "player": "level:17", "max_turns": 12, "threads": threads}
    assert pb.selfplay(tmp_path, **job).table() == pb.selfplay(**job).table()
    assert len(list(files_in(tmp_path))) > 1


@pytest.mark.parametrize(("part_seconds", "kept"), [(0.001, True), (1000, False)])
def test_an_interrupt_keeps_the_finished_games_that_are_worth_a_file(
    tmp_path, shard_by, part_seconds, kept
):
    shard_by(part_seconds=part_seconds)
    calls = iter(range(10**6))

    def slow(batch):
        time.sleep(0.002)
        if next(calls) == 12:
            raise KeyboardInterrupt
        return last_legal(batch)

    job = {
        "games": 16,
        "batch_size": 4,
        "red": Policy(slow, name="slow", version="1"),
        "blue": "random",
        "rules": "9x3",
    }
    with pytest.raises(KeyboardInterrupt):
        pb.selfplay(tmp_path, **job)
    assert bool(list(files_in(tmp_path))) == kept
    resumed = pb.selfplay(tmp_path, **job)
    assert (games_of(resumed).played < 16) == kept
    assert resumed.table() == pb.selfplay(**job).table()
