"""The trainer of the engine's network."""

import csv
import importlib
import shutil
import subprocess
import sys

import numpy as np
import phutball as pb
import pytest
from helpers import HERE, assert_ctrl_c_stops
from phutball import _native, players
from phutball._support import networks
from reference import mirrored

TRAINER = HERE.parent / "scripts" / "train_engine"
SMALL = ["--games=100", "--nodes=100", "--batch-size=256", "--match-games=10", "--threads=1"]
OLD = HERE / "samples" / "network-1.network"


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(TRAINER)
    return importlib.import_module


def train(out, *options):
    command = [sys.executable, TRAINER, f"--out={out}", *SMALL, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def curve(out):
    return list(csv.DictReader((out / "curve.csv").read_text().splitlines()))


def test_it_makes_a_network_from_nothing_and_resumes(tmp_path):
    assert train(tmp_path, "--minutes=0").returncode == 0
    first, checkpoint = curve(tmp_path), (tmp_path / "checkpoint.npz").read_bytes()
    seconds = sum(float(value) for name, value in first[0].items() if "seconds" in name)
    more = f"--minutes={(seconds + 0.01) / 60}"
    assert train(tmp_path, more).returncode == 0
    assert curve(tmp_path)[:1] == first
    assert [int(row["round"]) for row in curve(tmp_path)][:2] == [0, 1]
    engine = players.Engine(nodes=200, network=tmp_path / "engine.network")
    assert pb.match(engine, "level:11", games=40).wins > 30

    # As if it had been killed in its second round, with some of those games played.
    network = (tmp_path / "engine.network").read_bytes()
    (tmp_path / "checkpoint.npz").write_bytes(checkpoint)
    shutil.rmtree(tmp_path / "001" / "03")
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("00[01]/*/*.parquet")}
    assert train(tmp_path, more).stdout.startswith("round 1 ")
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    assert train(tmp_path, more).stdout == ""
    assert (tmp_path / "engine.network").read_bytes() == network


def test_it_keeps_the_network_that_it_starts_from_until_it_has_a_better(tmp_path):
    assert train(tmp_path, "--minutes=0", f"--start={OLD}", "--learning-rate=1").returncode == 0
    assert curve(tmp_path)[0]["kept"] == "0"
    old, new = (players.Engine(nodes=500, network=n) for n in (OLD, tmp_path / "engine.network"))
    old, new = old.analyse("h10"), new.analyse("h10")
    assert (new.line, new.value != old.value) == (old.line, True)


@pytest.mark.parametrize("option", ["--games=0", "--match-games=3", "--minutes=nan", "--start=x"])
def test_a_mistake_is_one_message_before_any_work(option, tmp_path):
    result = train(tmp_path / "out", option)
    assert (result.returncode > 0, "Traceback" in result.stderr) == (True, False)
    assert not (tmp_path / "out").exists()


def test_a_run_for_version_1_is_left_as_it_is(tmp_path):
    (tmp_path / "checkpoint.pt").touch()
    assert "in another folder, with --start" in train(tmp_path).stderr
    assert len(list(tmp_path.iterdir())) == 1


def lessons_of(positions, moves, values):
    lessons, rows = _native.Lessons(len(positions)), np.arange(len(positions))
    afters = map(pb.Position.play, positions, moves)
    lessons.extend(pb.Positions([*positions, *afters]), rows, rows + len(rows), np.float32(values))
    return lessons


@pytest.mark.parametrize("threads", [1, 2])
def test_the_file_has_what_was_learned_and_its_mirror_image(threads, tmp_path):
    games = pb.selfplay(games=40, player="level:13", opening=8, max_turns=6)
    positions, rng = [game.position for game in games], np.random.default_rng(0)
    # The first is a far move. The others are near ones, but not the idle one, which is lopsided.
    near = (map(str, networks.shipped().core.instinct(p)[1][:5]) for p in positions[1:])
    moves = ["c15"] + [str(rng.choice([m for m in own if m[1:] != "19"])) for own in near]
    values, learner = rng.uniform(-0.9, 0.9, 40), _native.Learner(None, 0)
    lessons = lessons_of(positions, moves, values)
    before, after = (learner.learn(lessons, steps, 1024, 1e-3, 0, threads) for steps in (120, 10))
    assert np.less(after, np.divide(before, 5)).all()
    network = learner.network()
    for flip in (lambda position: position, mirrored):
        said = [network.instinct(flip(position)) for position in positions]
        assert np.tanh([score / 2 for score, _ in said]) == pytest.approx(values, abs=0.06)
        for position, move, (_, ranked) in list(zip(positions, moves, said, strict=True))[1:]:
            assert flip(position).play(ranked[0]) == flip(position.play(move))
    (path := tmp_path / "network").write_bytes(network.to_bytes())
    found = players.Engine(depth=1, network=path).analyse(positions[0], top=2)
    assert {str(each.move) for each in (found, *found.alternatives)} == {"c15", "p19"}  # And idle.


def test_a_learner_begins_as_its_network_and_goes_on_from_its_state():
    shipped = networks.shipped().core
    learner, copy = _native.Learner(shipped, 0), _native.Learner(None, 1)
    assert learner.network().to_bytes() == shipped.calibrated([0] * shipped.TERMS).to_bytes()
    lessons = lessons_of([pb.Position()], ["h11"], [0.5])
    learner.learn(lessons, 3, 8, 1e-3, 0, 1)
    copy.restore(*learner.state())
    assert learner.learn(lessons, 3, 8, 1e-3, 1, 1) == copy.learn(lessons, 3, 8, 1e-3, 1, 1)
    assert learner.network().to_bytes() == copy.network().to_bytes()
    with pytest.raises(ValueError, match="not the state of a learner"):
        copy.restore(learner.state()[0][1:], 0)
    with pytest.raises(ValueError, match="no lessons"):
        copy.learn(_native.Lessons(5), 1, 8, 1e-3, 0, 1)
    with pytest.raises(ValueError, match="a value from -1 to 1"):
        lessons_of([pb.Position()], ["h11"], [np.nan])


def test_ctrl_c_stops_a_learner():
    setup = (
        "import numpy as np; lessons, rows = pb._native.Lessons(1), np.zeros(1, int)\n"
        "lessons.extend(pb.Positions(['h10']), rows, rows - 1, np.zeros(1, 'f4'))"
    )
    assert_ctrl_c_stops(setup, "pb._native.Learner(None, 0).learn(lessons, 10**9, 2048, 0, 0, 2)")


def test_calibration_finds_the_coefficients_that_made_the_results(module):
    rng, truth = np.random.default_rng(0), np.array([0.8, -0.5, 0.2])
    terms, scores = rng.normal(size=(2000, 3)) / 2, rng.normal(size=2000)
    wins = rng.binomial(50, 1 / (1 + np.exp(-scores * np.exp(terms @ truth))))
    found = module("calibration").fit(terms, scores, wins, np.full(2000, 50))
    assert found == pytest.approx(truth, abs=0.05)


def test_a_long_game_counts_for_little_more_in_the_calibration_than_a_short_one(module):
    for rules in ("11x7", "25x25"):
        data = pb.selfplay(games=20, player="engine:nodes=100", rules=rules, opening=4)
        _, scores, wins, counts = module("calibration").tally(data, 100)
        assert 0.5 < counts @ np.cosh(scores / 2) ** -2 / len(data) < 2
        assert (wins <= counts).all()


def test_targets_change_sign_with_each_turn_and_stop_at_a_cut(module):
    lessons, nan = module("lessons"), np.nan
    values, last_words = np.float32([[0, 0.5, 0, 0], [nan, 0.5, nan, -1]])
    carried = lessons.LAMBDA * lessons.DISCOUNT
    expected = [-0.5 * carried, 0.5, lessons.LAMBDA * carried, -lessons.LAMBDA]
    assert lessons.targets(values, last_words) == pytest.approx(expected)


def test_the_window_keeps_the_latest_positions_of_any_boards(module):
    window = _native.Lessons(300)
    for rules in ("9x7", "13x5,must-continue"):
        data = pb.selfplay(games=40, player="engine:nodes=50", rules=rules, opening=3)
        assert module("lessons").add(window, [data]) > len(window) == 300
