import json
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import phutball as pb
import pytest
from distributed import Client, LocalCluster
from helpers import cli, last_legal
from phutball._data import job
from phutball.players import Policy

JOB = {"games": 2000, "player": "random", "rules": "7x5"}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(job, "_SHARD_GAMES", 100)


@pytest.fixture(scope="module")
def client():
    # Explicit addresses keep Dask on this machine.
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


class Unreliable(ThreadPoolExecutor):
    """Loses every third task, and notes the most that were ever under way."""

    def __init__(self, every=3):
        super().__init__(2)
        self.every, self.futures, self.most = every, [], 0

    def submit(self, *task):
        if len(self.futures) % self.every:
            future = super().submit(*task)
        else:
            future = Future()
            future.cancel() if len(self.futures) % 2 else future.set_exception(
                ConnectionError("gone")
            )
        self.futures.append(future)
        self.most = max(self.most, sum(not future.done() for future in self.futures))
        return future


def test_lost_tasks_are_played_again_with_few_in_flight():
    with Unreliable(every=7) as executor:
        assert pb.selfplay(**JOB, executor=executor).table() == pb.selfplay(**JOB).table()
    assert (executor.most <= 4, len(executor.futures) > 20) == (True, True)
    with Unreliable(every=1) as executor, pytest.raises(RuntimeError, match="failed 3 times"):
        pb.selfplay(**JOB, executor=executor, in_flight=1)
    assert len(executor.futures) == 3


def die(batch):
    os._exit(1)


def fail(batch):
    raise KeyError("mine")


def test_a_process_pool(tmp_path):
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        field = [Policy(last_legal), "greedy"]
        assert pb.tournament(field, executor=pool).standings == pb.tournament(field).standings
        with pytest.raises(KeyError, match="mine"):
            pb.selfplay(games=5, player=Policy(fail), executor=pool)
        with pytest.raises(RuntimeError, match="broken"):
            pb.selfplay(tmp_path, games=5, player=Policy(die), executor=pool)
    assert len(pb.selfplay(tmp_path, games=5)) == 5


def test_dask_on_the_command_line(client, tmp_path):
    arguments = "--games", 2000, "--player", "random", "--rules", "7x5", "--json"
    result = cli("selfplay", "--out", tmp_path, "--dask", client.scheduler.address, *arguments)
    assert (json.loads(result.stdout)["games"], "2000/2000" in result.stderr) == (2000, True)
    assert pb.Dataset(tmp_path).table() == pb.selfplay(**JOB).table()


def test_a_worker_of_another_version_is_refused(client, monkeypatch, tmp_path):
    monkeypatch.setattr(pb._native, "VERSION", "0.0.1")
    with pytest.raises(ValueError, match=r"a worker has phutball .* and the caller has 0\.0\.1"):
        pb.selfplay(tmp_path, **JOB, executor=client.get_executor(pure=False))
    assert not list(tmp_path.iterdir())


def test_a_dask_worker_killed_in_mid_job(client, tmp_path):
    victim, done_at_kill = next(iter(client.run(os.getpid).values())), []

    def kill():
        while len(list(tmp_path.glob("*.parquet"))) < 3:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        done_at_kill.append(len(list(tmp_path.glob("*.parquet"))))

    threading.Thread(target=kill, daemon=True).start()
    large = JOB | {"games": 10_000}
    data = pb.selfplay(tmp_path, **large, executor=client.get_executor(pure=False))
    assert done_at_kill[0] < 90
    assert data.table() == pb.selfplay(**large).table()
