"""A model's file goes to each worker once."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import phutball as pb
import pytest
from distributed import Client, LocalCluster
from helpers import LOOPBACK
from models import saved
from phutball._jobs import parcels
from phutball._onnx.network import network_in_use
from phutball.players import Model

JOB = {"games": 1280, "opening": 3, "max_turns": 20}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def path(tmp_path, shard_by):
    shard_by(games=32)
    return saved(tmp_path / "ck.onnx", seed=21)


def counting(executor, monkeypatch, method="submit"):
    """Counts the calls that carry a model's file."""
    sizes, send = [], getattr(executor, method)

    def noted(*task, **options):
        sizes.append(len(pickle.dumps(task)))
        return send(*task, **options)

    monkeypatch.setattr(executor, method, noted)
    return lambda: sum(size > 50_000 for size in sizes)


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_process_pool(path, method, monkeypatch):
    model = Model(path, simulations=2)
    expected = pb.selfplay(player=model, threads=2, **JOB).table()
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as executor:
        sent = counting(executor, monkeypatch)
        assert pb.selfplay(player=model, executor=executor, threads=2, **JOB).table() == expected
        bare = Model(path, simulations=0)
        assert pb.rate(bare, games=64, executor=executor).level == pb.rate(bare, games=64).level
    # A forked worker has it already. Now and then a file goes to the other worker first.
    assert sent() == 0 if method == "fork" else 1 <= sent() <= 6


def test_dask(path, monkeypatch, tmp_path):
    pair = Model(path, simulations=2), Model(saved(tmp_path / "b.onnx", seed=22), simulations=0)
    expected = pb.match(*pair, **JOB).data.table()
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        executor = client.get_executor(pure=False)
        in_tasks, apart = counting(executor, monkeypatch), counting(client, monkeypatch, "run")
        for _ in range(2):
            assert pb.match(*pair, executor=executor, **JOB).data.table() == expected
        assert (in_tasks(), apart()) == (0, 2)


def test_a_worker_keeps_a_job_s_files_and_only_a_few_more(monkeypatch):
    monkeypatch.setattr(parcels, "_kept", {})
    monkeypatch.setattr(parcels, "_MOST_SPARE_BYTES", 25)
    parcels.keep(tuple(bytes([n]) * 10 for n in range(5)), [])
    first = list(parcels._kept)
    parcels.keep((b"new",), first[:1])
    assert [network_in_use(digest) is not None for digest in first] == [1, 0, 0, 1, 1]


def test_a_short_job_still_has_a_task_for_each_worker(tmp_path):
    with ProcessPoolExecutor(2) as executor:
        model = Model(saved(tmp_path / "ck.onnx"), simulations=0)
        pb.selfplay(tmp_path / "games", games=200, player=model, max_turns=9, executor=executor)
    assert len(list(tmp_path.glob("games/*.parquet"))) == 2
