import concurrent.futures
import dataclasses
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import phutball as pb
import pytest
from distributed import Client, LocalCluster
from helpers import LOOPBACK, assert_ctrl_c_stops, cli, files_in, last_legal
from phutball._jobs.parcels import Parcel
from phutball.players import Policy
from phutball.players.participant import Participant

JOB = {"games": 2000, "player": "random", "rules": "7x5"}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def small_shards(shard_by):
    shard_by(games=100)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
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


class Awkward(Exception):
    """Pickles, but cannot be unpickled."""

    def __init__(self, one, other):
        super().__init__(one + other)


def fail_awkwardly(batch):
    raise Awkward(1, 2)


def fail_with_a_lock(batch):
    raise KeyError("mine", threading.Lock())


@pytest.mark.parametrize(
    ("function", "error", "text"),
    [
        (fail, KeyError, "mine"),
        (fail_awkwardly, RuntimeError, "Awkward: 3"),
        (fail_with_a_lock, RuntimeError, "KeyError: .'mine', <unlocked"),
        (lambda batch: sys.exit("enough"), SystemExit, "enough"),
    ],
)
def test_any_exception_on_dask_stops_the_job(client, function, error, text):
    with pytest.raises(error, match=text):
        pb.selfplay(games=5, player=Policy(function), executor=client.get_executor(pure=False))


def test_subinterpreters_are_refused(monkeypatch, tmp_path):
    pool = type("InterpreterPoolExecutor", (ThreadPoolExecutor,), {})
    monkeypatch.setattr(concurrent.futures, pool.__name__, pool, raising=False)
    with pool() as executor, pytest.raises(TypeError, match="Use a ProcessPoolExecutor"):
        pb.selfplay(tmp_path / "games", games=1, executor=executor)
    assert not list(files_in(tmp_path))


class FailsFirst(Executor):
    """Runs each task as it is given, and the first has a player who fails."""

    def submit(self, task, version, work, parcel, games, *rest):
        if games.start == 0:
            sent = Participant.of("failing", player := Policy(fail))
            parcel = Parcel(dataclasses.replace(parcel.job, sent=[sent]), [player])
        (future := Future()).set_result(task(version, work, parcel, games, *rest))
        return future


def test_shards_that_arrive_beside_a_failure_are_kept(tmp_path):
    with pytest.raises(KeyError, match="mine"):
        pb.selfplay(tmp_path, **JOB, executor=FailsFirst(), in_flight=3)
    assert len(list(files_in(tmp_path))) == 2


@pytest.mark.parametrize("pool", ["ThreadPoolExecutor", "ProcessPoolExecutor"])
def test_ctrl_c_stops_local_workers(pool):
    setup = (
        f"from concurrent.futures import {pool}\npb.selfplay\n"
        "def play():\n"
        f"    with {pool}(1) as pool:\n"
        "        pb.selfplay(games=9, player='alphabeta:seconds=5', executor=pool)"
    )
    assert_ctrl_c_stops(setup, "play()")


def test_a_slow_players_tasks_are_one_game_for_each_thread(tmp_path):
    options = {"games": 4, "player": "alphabeta:seconds=1", "start": "h17 men h18"}
    with ThreadPoolExecutor(1) as pool:
        for threads in (1, 2):
            pb.selfplay(tmp_path / str(threads), **options, executor=pool, threads=threads)
    assert [len(list(files_in(folder))) for folder in sorted(files_in(tmp_path))] == [4, 2]


def test_a_process_pool(tmp_path):
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        field = [Policy(last_legal), "greedy"]
        assert pb.tournament(field, executor=pool).standings == pb.tournament(field).standings
        with pytest.raises(KeyError, match="mine") as caught:
            pb.selfplay(games=5, player=Policy(fail), executor=pool)
        assert "in fail\n" in "".join(traceback.format_exception(caught.value))
        with pytest.raises(RuntimeError, match="Awkward: 3") as caught:
            pb.selfplay(games=5, player=Policy(fail_awkwardly), executor=pool)
        assert "in fail_awkwardly\n" in "".join(traceback.format_exception(caught.value))
        with pytest.raises(RuntimeError, match="broken"):
            pb.selfplay(tmp_path, games=5, player=Policy(die), executor=pool)
    assert len(pb.selfplay(tmp_path, games=5)) == 5


def test_a_sequential_test_on_dask_stops_at_the_same_game_and_quietly(client, monkeypatch):
    executor, tasks = client.get_executor(pure=False), []
    submit = executor.submit
    monkeypatch.setattr(executor, "submit", lambda *task: tasks.append(submit(*task)) or tasks[-1])
    options = {"new": "level:14", "old": "greedy", "sprt": (0, 30), "rules": "13x11"}
    result = pb.match(**options, executor=executor, in_flight=32)
    assert result.data.table() == pb.match(**options).data.table()
    cancelled = [task for task in tasks if task.cancelled()]
    assert cancelled
    for task in cancelled:
        task.set_result(b"")  # As Dask does, and logs any error, if the result was on its way.


def test_dask_on_the_command_line(client, tmp_path):
    arguments = "--games", 2000, "--player", "random", "--rules", "7x5", "--json"
    result = cli("selfplay", "--out", tmp_path, "--dask", client.scheduler.address, *arguments)
    assert (json.loads(result.stdout)["games"], "2000/2000" in result.stderr) == (2000, True)
    assert pb.Dataset(tmp_path).table() == pb.selfplay(**JOB).table()


@pytest.mark.parametrize("source", ["dask_bots.py:mine", "dask_bots:mine"])
def test_dask_workers_load_a_users_player_anew_for_each_command(
    client, tmp_path, monkeypatch, source
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def play(out, code):
        (tmp_path / "dask_bots.py").write_text(code)
        arguments = "--games", 4, "--player", source, "--max-turns", 1, "--no-progress"
        return cli("selfplay", "--out", out, "--dask", client.scheduler.address, *arguments)

    for point in ("a1", "b12"):
        assert play(point, f"def mine(position): return '{point}'").exit_code == 0
        assert {game.moves for game in pb.Dataset(point)} == {(pb.Move(point),)}
    only_here = f"import os\nif os.getpid() != {os.getpid()}: import absent\nmine = print"
    assert "No module named 'absent'" in play("failed", only_here).stderr
    assert len(client.nthreads()) == 2


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("mine = lambda _: helper.POINT", None),
        ("mine = lambda _: 'a1' if HERE else 'b1'", "it answers differently"),
        ("mine = players.Engine(nodes=5 + HERE)", "it is engine:nodes=5"),
        ("mine = lambda at: random.choice(list(at.moves()))", "because it answers at random"),
        ("mine = lambda at: 1 / 0 if HERE else 'a1'", "because it fails here"),
        ("mine = players.Function(lambda _: HERE or helper.POINT, version='1')", None),
        ("mine = players.Function(lambda _: 'a1', version=str(HERE))", "version='False'"),
    ],
)
def test_the_callers_bot_plays_or_none_does(client, tmp_path, monkeypatch, code, refusal):
    monkeypatch.chdir(tmp_path)
    head = "import os, random, helper\nfrom phutball import players\n"
    (tmp_path / "bots.py").write_text(f"{head}HERE = os.getpid() == {os.getpid()}\n{code}")
    for point in ("a1", "b1"):
        (tmp_path / "helper.py").write_text(f"POINT = '{point}'")
        arguments = "--games=4", "--player=bots.py:mine", "--max-turns=1", f"--out={point}"
        result = cli("selfplay", *arguments, "--dask", client.scheduler.address)
        if refusal:
            assert (result.exit_code, refusal in result.stderr) == (1, True), result.stderr
            assert not list(tmp_path.glob("*/*.parquet"))
        else:
            assert {game.moves for game in pb.Dataset(point)} == {(pb.Move(point),)}


@pytest.mark.parametrize("chosen_workers", [False, True])
def test_a_worker_of_another_version_is_refused(client, monkeypatch, tmp_path, chosen_workers):
    monkeypatch.setattr(pb._native, "VERSION", "0.0.1")
    limits = {"workers": list(client.nthreads())} if chosen_workers else {}
    with pytest.raises(ValueError, match=r"a worker has phutball .* and the caller has 0\.0\.1"):
        pb.selfplay(tmp_path, **JOB, executor=client.get_executor(pure=False, **limits))
    assert not list(files_in(tmp_path))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("import phutball; phutball._native.VERSION = '0.1.0'", r"a worker has phutball 0\.1\.0"),
        ("import sys; sys.modules['phutball'] = None", "cannot import phutball"),
    ],
)
def test_dask_workers_are_checked_before_any_task_is_sent(change, message, monkeypatch):
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(exec, change, {})
        executor = client.get_executor(pure=False)
        monkeypatch.setattr(executor, "submit", lambda *_: pytest.fail("a task was sent"))
        with pytest.raises(ValueError, match=message):
            pb.selfplay(**JOB, executor=executor)


class WithoutOurModule(Executor):
    def submit(self, *task):
        missing = ModuleNotFoundError("No module named 'phutball._jobs.worker'")
        (future := Future()).set_exception(missing)
        return future


def test_a_worker_that_cannot_load_the_task_is_told_what_to_install():
    with pytest.raises(RuntimeError, match=f"Install phutball {pb.__version__} on every worker"):
        pb.selfplay(**JOB, executor=WithoutOurModule())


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


def test_a_cluster_that_closes_in_mid_job_is_an_error(tmp_path):
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **LOOPBACK) as cluster:
        command = [sys.executable, "-m", "phutball", "selfplay", "--games=100000000"]
        command += [f"--out={tmp_path}", f"--dask={cluster.scheduler_address}", "--no-progress"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
            try:
                while child.poll() is None and not list(tmp_path.glob("*.parquet")):
                    time.sleep(0.05)
                cluster.close()
                message = child.communicate(timeout=30)[1]
            finally:
                child.kill()
    assert (child.returncode, message.count("\n")) == (1, 1), message
    assert "cluster has closed" in message
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(pb.selfplay(tmp_path, games=1)) >= 10_000
