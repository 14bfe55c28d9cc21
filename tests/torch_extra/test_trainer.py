"""The trainer of the engine's network."""

import csv
import importlib
import shutil
import subprocess
import sys

import numpy as np
import phutball as pb
import pytest
import torch
from helpers import HERE
from phutball import _native, players

TRAINER = HERE.parent / "scripts" / "train_engine"
SMALL = ["--games=150", "--nodes=200", "--batch-size=256", "--reuse=8", "--match-games=10"]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(TRAINER)
    return importlib.import_module


def train(out, *options):
    command = [sys.executable, TRAINER, f"--out={out}", *SMALL, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def curve(out):
    return list(csv.DictReader((out / "curve.csv").read_text().splitlines()))


def test_it_makes_a_network_from_nothing_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert train(tmp_path, "--minutes=0").returncode == 0
    first, checkpoint = curve(tmp_path), (tmp_path / "checkpoint.pt").read_bytes()
    assert train(tmp_path, "--minutes=0.3").returncode == 0
    assert curve(tmp_path)[:1] == first
    assert [int(row["round"]) for row in curve(tmp_path)][:2] == [0, 1]
    engine = players.Engine(nodes=200, network=tmp_path / "engine.network")
    assert pb.match(engine, "level:11", games=40).wins > 30

    # As if it had been killed in its second round, with some of those games played.
    (tmp_path / "checkpoint.pt").write_bytes(checkpoint)
    shutil.rmtree(tmp_path / "001" / "03")
    for later in sorted(tmp_path.glob("0*/"))[2:]:
        shutil.rmtree(later)
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("00[01]/*/*.parquet")}
    shutil.rmtree(tmp_path / "calibration")
    assert train(tmp_path, "--minutes=0.2").stdout.startswith("round 1 ")
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    network = (tmp_path / "engine.network").read_bytes()
    assert train(tmp_path, "--minutes=0.2").stdout == ""
    assert (tmp_path / "engine.network").read_bytes() == network


@pytest.mark.parametrize("option", ["--games=0", "--match-games=3", "--minutes=nan", "--device=x"])
def test_a_mistake_is_one_message_before_any_work(option, tmp_path):
    result = train(tmp_path / "out", option)
    assert (result.returncode > 0, "Traceback" in result.stderr) == (True, False)
    assert not (tmp_path / "out").exists()


def test_the_file_computes_what_pytorch_does(module):
    torch.manual_seed(0)
    model = module("model").Model()
    with torch.no_grad():
        model.positions *= 3
        model.moves *= 30
    network = _native.Network(model.to_bytes())
    for game in pb.selfplay(games=5, player="level:13", rules="25x15", opening=8, max_turns=8):
        for position in game.positions:
            score, moves = network.instinct(position)
            lessons, rows = _native.Lessons(), np.arange(len(moves))
            lessons.extend(pb.Positions([position, *map(position.play, moves)]), 0 * rows, rows + 1)
            wins, surprises = (out.detach().numpy() for out in model(lessons.inputs(2 * rows, 1)))
            assert score == pytest.approx(wins[0], abs=0.04)
            assert np.exp(-surprises).sum() == pytest.approx(1, abs=1e-3)
            # Moves are ranked to a 16th of a bit, and all beyond 16 bits count as equal.
            assert np.diff(np.minimum(surprises, 10)).min() > -0.15
            assert np.ptp(surprises) > 2


def test_the_sums_have_the_gradients_of_an_embedding_bag(module):
    rng, table = np.random.default_rng(0), torch.randn(50, 8, requires_grad=True)
    counts = rng.integers(6, size=40, dtype=np.int32)
    rows, weights = rng.integers(45, size=counts.sum(), dtype=np.int16), torch.randn(40, 8)
    own = module("model")._Sums.apply(table, rows, counts)
    starts = torch.from_numpy(counts.cumsum() - counts)
    usual = torch.nn.functional.embedding_bag(torch.tensor(rows).long(), table, starts, mode="sum")
    torch.testing.assert_close(own, usual)
    torch.testing.assert_close(*(torch.autograd.grad(s, table, weights) for s in (own, usual)))


@pytest.mark.parametrize("factor", [0.7, 1, 2.4])
def test_calibration_finds_how_far_values_understate(factor, module):
    rng = np.random.default_rng(0)
    logits = rng.normal(scale=0.5, size=50_000)
    results = np.where(rng.uniform(-1, 1, len(logits)) < np.tanh(factor * logits), 1, -1)
    values, results = np.append(np.tanh(logits), [1, -1]), np.append(results, [1, -1])
    assert module("calibration").best_factor(values, results) == pytest.approx(factor, rel=0.05)


def test_targets_change_sign_with_each_turn_and_stop_at_a_cut(module):
    window, nan = module("window"), np.nan
    values, last_words = np.float32([[0, 0.5, 0, 0], [nan, 0.5, nan, -1]])
    carried = window.LAMBDA * window.DISCOUNT
    expected = [-0.5 * carried, 0.5, window.LAMBDA * carried, -window.LAMBDA]
    assert window.targets(values, last_words) == pytest.approx(expected)


def test_the_window_keeps_the_latest_positions_of_any_boards(module):
    window = module("window").Window(300)
    for rules in ("9x7", "13x5,must-continue"):
        assert window.add([pb.selfplay(games=40, player="engine:nodes=50", rules=rules)]) > 300
        assert len(window) == len(window._lessons) == 300
    inputs, values = window.draw(2000, np.random.default_rng(0), 2)
    assert (len(values), len(inputs.on)) == (2000, inputs.on_counts.sum())
    assert 0.7 < (inputs.labels >= 0).mean() < 1
    assert (inputs.labels < inputs.move_counts).all()
