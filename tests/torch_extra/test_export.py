"""Writing a model's file from PyTorch."""

import copy
import shlex
from pathlib import Path

import numpy as np
import phutball as pb
import pytest
import torch
from helpers import HERE, blocks, cli
from phutball.envs import sb3
from phutball.players import Batch, Model, Policy
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Net(nn.Module):
    def __init__(self, planes=3, before=lambda x: x, after=lambda *pair: pair):
        super().__init__()
        self.before, self.after, self.frozen = before, after, nn.BatchNorm2d(4).eval()
        layers = nn.Conv2d(planes, 4, 3, padding=1), self.frozen, nn.BatchNorm2d(4), nn.Dropout()
        self.body = nn.Sequential(*layers, nn.Flatten(), nn.Linear(4 * 63, 73))

    def forward(self, observations):
        sums = self.body(self.before(observations))
        return self.after(sums[:, :72], sums[:, 72:].tanh())


def test_one_file_in_evaluation_mode_with_its_encoding_and_no_paths(capfd):
    encoding = {"features": "jumps", "frame": "ball"}
    positions = next(pb.selfplay(games=9, rules="9x7", opening=9).batches(70)).positions
    observations = torch.tensor(Batch(positions, **encoding).observations).float()
    net = Net(observations.shape[1])
    net(observations)
    before = copy.deepcopy(net.state_dict())
    model = Model.export(net, "ck.onnx", rules="9x7,must-continue", **encoding)
    assert capfd.readouterr() == ("", "")
    assert [path.name for path in Path().iterdir()] == ["ck.onnx"]
    assert b".py" not in Path("ck.onnx").read_bytes()
    assert (net.training, net.body[3].training, net.frozen.training) == (True, True, False)
    torch.testing.assert_close(net.state_dict(), before)
    assert (str(model.rules), model.features, model.frame) == ("9x7,must-continue", "jumps", "ball")
    for count in (1, 70):
        expected = net.eval()(observations[:count])
        for ours, theirs in zip(model.evaluate(positions[:count]), expected, strict=True):
            assert ours.ravel() == pytest.approx(theirs.detach().numpy().ravel(), abs=1e-5)
    assert Model.export(net, "again.onnx", rules="9x7,must-continue", **encoding) == model


@pytest.mark.parametrize(
    "net",
    [
        Net(before=lambda x: (x | x).float()),
        Net(before=lambda x: x.reshape(len(x), 3, 9, 7)),
        Net(after=lambda logits, values: [logits.log_softmax(1), values[:, 0]]),
        torch.compile(Net(), backend="eager"),
    ],
    ids=["int8", "len", "list", "compiled"],
)
def test_modules_as_people_write_them(net):
    model = Model.export(net, "ck.onnx", rules="9x7")
    assert model.evaluate(["9x7"] * 5)[1].shape == (5,)


@pytest.mark.parametrize(
    ("net", "message"),
    [
        (Net(5), r"fails on observations of shape \(B, 3, 9, 7\).*5 channels"),
        (Net(after=lambda logits, _: logits), "a pair of tensors"),
        (Net(after=lambda logits, values: (logits[:, 1:], values)), "logits of shape"),
        (Net(after=lambda logits, values: (logits, values + 5)), "values from -1 to 1"),
        (Net(after=lambda logits, values: (logits * np.nan, values)), "NaN"),
        (Net(after=lambda logits, v: (logits + torch.rand_like(logits), v)), "the module gives"),
        (Net(after=lambda logits, v: (logits - 9 * logits.mean(0), v)), "the module gives"),
        (Net(before=lambda x: x if x.sum() > 50 else -x), "cannot export"),
        (Net(before=lambda x: torch.stack([row for row in x])), "cannot export"),  # noqa: C416
        (Net(before=lambda x: x + x.short().argmax(1, True)), "does not load in ONNX Runtime"),
    ],
)
def test_a_failure_leaves_the_old_file(net, message):
    Path("ck.onnx").write_text("old")
    with pytest.raises(ValueError, match=message):
        Model.export(net, "ck.onnx", rules="9x7")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]
    assert net.training


@pytest.mark.parametrize("kind", [MaskablePPO, PPO, DQN, QRDQN, VecNormalize])
def test_stable_baselines3(kind):
    envs = sb3.VecEnv(4, id="phutball/Ladder-v0", rules="9x7", features="jumps")
    envs, kind = (VecNormalize(envs), PPO) if kind is VecNormalize else (envs, kind)
    options = {"buffer_size": 100} if kind in (DQN, QRDQN) else {"n_steps": 16}
    learner = kind("MlpPolicy", envs, seed=0, **options).learn(128)
    player = sb3.player(learner)
    Model.export(player, "ck.onnx")
    job = {"games": 20, "opening": 6, "max_turns": 10, "rules": "9x7"}
    ours, theirs = (pb.selfplay(player=p, **job) for p in ("ck.onnx:simulations=0", player))
    assert ours.table()["actions"] == theirs.table()["actions"]
    assert copy.deepcopy(player).choose("9x7") == player.choose("9x7")
    assert len(pb.selfplay(player="ck.onnx:simulations=4", **job)) == 20
    with pytest.raises(ValueError, match="was made for frame='ball', not 'mover'"):
        Model.export(player, "ck.onnx", frame="mover")
    for wrong in (learner, Policy(len)):
        with pytest.raises(TypeError, match=r"export sb3.player\(model\)"):
            Model.export(wrong, "ck.onnx")


def test_the_page_on_checkpoints():
    page = HERE.parent / "docs" / "guides" / "checkpoints.md"
    exec("".join(blocks(page, "python")), {})
    for line in "".join(blocks(page, "sh")).splitlines():
        assert cli(*shlex.split(line)[1:], input="").exit_code == 0, line
