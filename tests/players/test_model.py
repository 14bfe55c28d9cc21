"""A Model plays wherever a player does."""

import copy
import dataclasses
import hashlib
import json
import os
import pickle
import subprocess
import sys
import threading
import time
import types
from pathlib import Path

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import HERE, ID, assert_ctrl_c_stops, assert_same, cli
from models import evaluator, linear, saved, with_constant
from phutball import display, players, tactics
from phutball._onnx import network
from phutball.players import Mcts, Model, Policy

JOB = {"games": 40, "opening": 3, "max_turns": 40}


@pytest.fixture(autouse=True)
def checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(Path("ck.onnx"))


def positions(count):
    data = pb.selfplay(games=count, player="random", rules="9x7")
    return next(data.batches(count, shuffle=True)).positions


def moves_of(data):
    return data.table().drop_columns(["red", "blue"])


@pytest.mark.parametrize("encoding", [{}, {"features": "jumps", "frame": "ball"}])
def test_it_plays_as_the_same_network_does_in_numpy(encoding):
    planes = len(pb.Position().observation(**encoding))
    path = saved(Path("own.onnx"), shape=("B", planes, 9, 7), planes=planes, **encoding)
    evaluate = evaluator(planes=planes)

    def best(batch):
        return np.where(batch.action_masks, evaluate(batch)[0], -np.inf).argmax(axis=1)

    twins = {
        Model(path, simulations=0): Policy(best, **encoding),
        Model(path, simulations=8): Mcts(evaluate, simulations=8, exploration=0, **encoding),
        Model(path, simulations=4, exploration=1, exact=False): Mcts(
            evaluate, simulations=4, exact=False, **encoding
        ),
    }
    for model, twin in twins.items():
        expected = moves_of(pb.selfplay(player=twin, rules="9x7", **JOB))
        for options in ({"threads": 1}, {"threads": 3, "batch_size": 7}):
            assert moves_of(pb.selfplay(player=model, **options, **JOB)) == expected
    some = positions(70)
    assert_same(model.evaluate(some), evaluate(players.Batch(some, **encoding)))
    assert_same(vars(model.search(some, seed=3)), vars(twin.search(some, seed=3)))
    assert model.evaluate("9x7")[0].shape == (1, 72)


def test_its_best_legal_logit_may_be_minus_infinity():
    model = with_constant(linear(), "bias", lambda bias: np.r_[np.full(72, -np.inf), 0])
    player = Model(saved(Path("low.onnx"), model), simulations=0)
    assert player.choose("9x7 men a1") == pb.Move("b1")


def test_its_text():
    Path("my runs").mkdir()
    Path("my runs/Ck,1.ONNX").write_bytes(Path("ck.onnx").read_bytes())
    for text in ("ck.onnx", "ck.onnx:simulations=0", "my runs/Ck,1.ONNX:exact=false,exploration=1"):
        assert str(players.parse(text)) == text
    assert players.parse(" ck.onnx:Simulations = 3, name=a.onnx") == Model(
        Path("ck.onnx"), simulations=3, name="a.onnx"
    )
    assert players.parse(Path("ck.onnx")) == Model("ck.onnx", rules="9x7", frame="mover")
    assert players.parse("greedy:name=ck.onnx") == players.Greedy(name="ck.onnx")
    model = dataclasses.replace(Model("ck.onnx"), simulations=2)
    assert (repr(model), model.rules) == ("Model(path='ck.onnx', simulations=2)", pb.Rules(9, 7))
    with pytest.raises(pb.NotationError, match=r"ck.onnx: it has no option 'nodes'.*simulations"):
        players.parse("ck.onnx:nodes=5")
    with pytest.raises(pb.NotationError, match=r"model none.onnx: No such file"):
        players.parse("none.onnx")
    with pytest.raises(ValueError, match="needs simulations"):
        Model("ck.onnx", simulations=0, exploration=1)
    with pytest.raises(ValueError, match="no simulations"):
        Model("ck.onnx", simulations=0).search("9x7")


def test_it_outlives_its_file_and_pickles_as_its_bytes():
    model, data = Model("ck.onnx", simulations=4, name="a"), Path("ck.onnx").read_bytes()
    move, pickled = model.choose("9x7 men d6"), pickle.dumps(model)
    Path("ck.onnx").unlink()
    assert data in pickled
    assert copy.deepcopy(model) == pickle.loads(pickled) == model
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).choose('9x7 men d6'))"
    assert subprocess.check_output([sys.executable, "-c", code], input=pickled).split() == [
        str(move).encode()
    ]


def test_it_is_known_by_its_bytes_and_not_by_its_path():
    def play(text, **options):
        return pb.match(f"{text}:simulations=0", "level:1", games=8, **options)

    first, digest = play("ck.onnx", out="m"), hashlib.sha256(Path("ck.onnx").read_bytes())
    assert f"sha256:{digest.hexdigest()[:16]}".encode() in next(Path("m").glob("g*")).read_bytes()
    Path("ck.onnx").rename("moved.onnx")
    assert play("moved.onnx", out="m").data.table() == first.data.table()
    same = play("moved.onnx", seed=1)
    saved(Path("ck.onnx"), seed=1)
    with pytest.raises(ValueError, match="other settings"):
        play("ck.onnx", out="m")
    rows = pb.ratings(first, same, play("ck.onnx", seed=2))
    assert {row.name: row.wins + row.losses + row.truncated for row in rows} == {
        "ck.onnx:simulations=0": 16,
        "ck.onnx:simulations=0 #2": 8,
        "level:1": 24,
    }


def test_a_rating_reads_the_file_once(monkeypatch):
    read, paths = pb._onnx.file.read, []
    monkeypatch.setattr(pb._onnx.file, "read", lambda path: paths.append(path) or read(path))
    assert pb.rate("ck.onnx:simulations=0", games=32).data.rules == pb.Rules(9, 7)
    pb.selfplay(games=2, player="ck.onnx:simulations=0")
    assert len(paths) == 2


def test_stored_text_never_loads_one(monkeypatch):
    data = pb.match("ck.onnx:simulations=2", "greedy", games=4, out="m").data
    game = pb.Game.parse('[Rules 9x7]\n[Blue "ck.onnx"]\n[Red "Ada"]\nd6 d4')
    game.save("game.txt")
    monkeypatch.setattr(pb._onnx.file, "read", lambda path: pytest.fail(f"{path} was read"))
    assert len(pb.ratings(data)) == len(pb.ratings(pb.Dataset.from_games(list(data)))) == 2
    assert len(pb.review(data[0], engine="engine:nodes=20")) == len(data[0].moves)
    for command in ("ratings m", "show m", "show game.txt", "review m --game 0"):
        assert cli(*command.split()).exit_code == 0
    assert "never loads" in cli("play", "--resume", "game.txt", input="quit\n").output


def test_environments_and_leagues():
    envs = gym.make_vec(ID, 8, opponent=["ck.onnx:simulations=2", "greedy"], plays="second")
    infos = envs.reset(seed=0)[1]
    assert set(infos["opponent"]) == {0, 1}
    Path("ck.onnx").unlink()
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(10):
        actions = infos["action_mask"].argmax(axis=1)
        *_, infos = step = envs.step(actions)
        assert_same(twin.step(actions), step)
    assert step[0].shape == (8, 3, 9, 7)


def test_pictures_and_both_boards():
    assert "visit" in display.analysis("men d6", "ck.onnx:simulations=8").svg
    with pytest.raises(TypeError, match="a Model with simulations"):
        display.analysis("9x7", "ck.onnx:simulations=0")
    game = display.play(opponent="ck.onnx", side="blue", start="d4").game
    assert game.positions[0].text == "9x7 red ball d4"
    assert (len(game.moves), game.tags["Red"]) == (1, "ck.onnx")
    output = cli("play", "--opponent", "ck.onnx:name=Ada", input="a1\nsave g.txt\nquit\n").output
    assert "--opponent ck.onnx:name=Ada" in output
    assert len(pb.Game.load("g.txt").moves) == 2
    cli("play", "--resume", "g.txt", "--opponent", "ck.onnx", input="g1\nsave\nquit\n")
    assert len(pb.Game.load("g.txt").moves) == 4


@pytest.mark.parametrize(
    "command",
    [
        "rate {} --games 8",
        "match greedy {} --games 2 --start d4",
        "tournament greedy random {} --games 2",
        "selfplay --blue {} --games 2 --out games",
        "analyse d4 --player {}",
        "score {} --puzzles defend --count 5",
    ],
)
@pytest.mark.parametrize("player", ["ck.onnx:simulations=2", "bots.py:mine"])
def test_commands_take_the_board_from_it(command, player):
    Path("bots.py").write_text("import phutball as pb\nmine = pb.players.Model('ck.onnx')")
    arguments = command.format(player).split()
    assert json.loads(cli(*arguments, "--json").stdout)
    result = cli(*arguments, "--rules", "11x9")
    assert result.exit_code == 1
    assert "ck.onnx was made for 9x7, not 11x9" in result.output


def test_another_board_is_refused_before_anything_happens():
    named, envs = Model("ck.onnx", name="mine"), gym.make_vec(ID, 2)
    wide = saved(Path("wide.onnx"), shape=("B", 3, 7, 9), rules="7x9")
    for call in [
        lambda: pb.selfplay("out", games=1, player=named, start=pb.Position()),
        lambda: pb.match(wide, named, out="out"),
        lambda: gym.make(ID, opponent=named, rules="7x9"),
        lambda: envs.set_opponent([named, "greedy"]),
        lambda: display.play(opponent=named, rules="5x5"),
        lambda: named.choose("7x9"),
        lambda: named.evaluate(["7x9"]),
        lambda: tactics.score(named, "19x15-v1"),
    ]:
        with pytest.raises(ValueError, match=r"^ck.onnx was made for 9x7, not "):
            call()
    assert not Path("out").exists()
    assert pb.selfplay(games=1, player=named, rules="9x7,must-continue").rules.must_continue


@pytest.mark.parametrize("threads", [1, 2])
def test_it_runs_on_as_many_threads_as_the_call_has(threads, monkeypatch):
    answers, running, counts = network._answers, set(), []
    pb.selfplay(games=1, player="ck.onnx")
    before = len(os.listdir("/proc/self/task"))  # noqa: PTH208
    model = Model(saved(Path("new.onnx"), seed=5), simulations=2)
    assert len(os.listdir("/proc/self/task")) <= before  # noqa: PTH208

    def noted(*arguments):
        running.add(threading.get_ident())
        time.sleep(0.005)
        counts.append(len(running))
        running.remove(threading.get_ident())
        return answers(*arguments)

    monkeypatch.setattr(network, "_answers", noted)
    pb.selfplay(player=model, threads=threads, games=256, max_turns=2)
    assert max(counts) == threads


@pytest.mark.parametrize("is_there", [True, False])
def test_it_takes_a_gpu_that_the_runtime_offers(is_there, monkeypatch):
    real, made, rows = network.runtime(), [], []
    offered = [f"{name}ExecutionProvider" for name in ("Azure", "CUDA", "CPU")]

    def session(data, options, providers, **own):
        made.append(providers)
        cpu = real.InferenceSession(data, options, offered[-1:], **own)
        if len(providers) == 1 or not is_there:
            return cpu
        return types.SimpleNamespace(
            get_providers=lambda: providers,
            run=lambda _, inputs: rows.append(len(*inputs.values())) or cpu.run(None, inputs),
        )

    fake = {"InferenceSession": session, "get_available_providers": lambda: offered}
    monkeypatch.setattr(network, "runtime", lambda: types.SimpleNamespace(**vars(real) | fake))
    model, some = Model(saved(Path("gpu.onnx"), seed=7 + is_there)), positions(100)
    assert made == [offered[-1:]]
    for _ in range(2):
        assert_same(model.evaluate(some), evaluator(seed=7 + is_there)(players.Batch(some)))
    assert (made[1:], rows) == ([offered[1:]], [100, 100] * is_there)


def test_it_needs_no_pytorch_and_turns_telemetry_off():
    code = (
        "import os, sys, phutball as pb\n"
        "assert 'onnxruntime' not in sys.modules; sys.modules['torch'] = None\n"
        "pb.players.parse('ck.onnx').choose('9x7'); print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).split() == [b"1"]


@pytest.mark.parametrize("missing", ["onnx", "onnxruntime"])
def test_without_the_extra_it_says_what_to_install(missing, monkeypatch):
    path = saved(Path("unseen.onnx"), seed=11)
    monkeypatch.setitem(sys.modules, missing, None)
    assert "pip install 'phutball[onnx]'" in cli("rate", path).output


def test_ctrl_c():
    sample = str(HERE / "samples" / "model-1.onnx")
    assert_ctrl_c_stops(
        f"model = pb.players.Model({sample!r})", "pb.selfplay(games=10**6, player=model)"
    )


def test_export_says_what_it_takes():
    with pytest.raises(TypeError, match=r"torch module, not Policy.*sb3.player"):
        Model.export(Policy(len), "new.onnx")
    with pytest.raises(ValueError, match=r"name it .onnx, not 'new.pt'"):
        Model.export(None, "new.pt")
