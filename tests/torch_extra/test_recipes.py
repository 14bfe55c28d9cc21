"""The examples, and the manual's recipe for a DataLoader."""

import re
import runpy
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import phutball as pb
import pytest
import torch
from helpers import HERE, blocks, cli

EXAMPLES = HERE.parent / "examples"


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """On a busy machine, PyTorch's threads spend their time waiting for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.mark.parametrize(
    ("example", "network"),
    [("alphazero", "network.pt"), ("maskable_ppo", "model.zip"), ("selfplay_ppo", "network.pt")],
)
def test_the_examples_run(example, network, tmp_path):
    script = EXAMPLES / f"{example}.py"
    options = ["--minutes=0.1", "--rules=7x5", "--test-games=4", f"--out={tmp_path}"]
    output = subprocess.check_output([sys.executable, script, *options], text=True)
    assert "On 7x5, " in output
    command = output.splitlines()[-1].partition("Play against it with: phutball ")[2].split()
    assert cli(*command, input=f"a1\nsave {tmp_path}/game.txt\nquit\n").exit_code == 0
    game = pb.Game.load(tmp_path / "game.txt")
    assert (len(game.moves), game.position.rules) == (2, pb.Rules(7, 5))
    assert {path.name for path in tmp_path.iterdir()} >= {network, "curve.csv", "curve.png"}


@pytest.mark.parametrize("lessons", [0, 64])
def test_alphazero_goes_on_from_its_checkpoint_on_the_full_board(lessons, tmp_path, monkeypatch):
    script = EXAMPLES / "alphazero.py"
    network = runpy.run_path(str(script))["Network"]
    monkeypatch.setattr(sys.modules["__main__"], "Network", network, raising=False)

    def run(minutes):
        options = ["--rules=19x15", "--width=16", "--test-games=2", f"--lessons={lessons}"]
        options += [f"--minutes={minutes}", f"--out={tmp_path}"]
        subprocess.run([sys.executable, script, *options], check=True)
        window = torch.load(tmp_path / "checkpoint.pt", weights_only=False)[4]
        return (tmp_path / "curve.csv").read_text(), window

    first_curve, (first,) = run(1e-5)
    assert first[0].tags["Red"].startswith("engine" if lessons else "student")
    curve, window = run(float(first_curve.split()[-1].split(",")[0]) + 0.05)
    assert curve.startswith(first_curve)
    numbers = [game.tags["Game"] for data in window for game in data]
    assert len(set(numbers)) == len(numbers) > len(first)
    assert window[-1][-1].tags["Red"] == "student"


def test_alphazero_writes_over_no_other_run(tmp_path):
    command = [sys.executable, EXAMPLES / "alphazero.py", f"--out={tmp_path}"]
    torch.save(["--rules 9x7 --width 192 --blocks 2", *range(5)], tmp_path / "checkpoint.pt")
    assert b"holds another run (--rules 9x7" in subprocess.run(command, capture_output=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint.pt"]


def test_advantages_change_sign_with_the_mover_and_stay_in_their_game():
    example = runpy.run_path(str(EXAMPLES / "selfplay_ppo.py"))
    decay = example["LAMBDA"]
    # A placement; the other side's two hops, which score; a reset; a step that is cut off; a reset.
    steps = [(0, -1, 0, 0), (0, 1, 0, 0), (1, -1, 1, 0), (0, 1, 0, 0), (0, -1, 0, 1), (0, 1, 0, 0)]
    rewards, signs, terminated, truncated = torch.tensor(steps).T[..., None]
    values = torch.tensor([0, 0, 0, 0.9, 0, 0.5, 0.7])[:, None]
    found = example["signed_advantages"](rewards, values, signs, terminated > 0, truncated > 0)
    assert found[[0, 1, 2, 4], 0].tolist() == pytest.approx([-(decay**2), decay, 1, -0.5])


def test_self_play_ppo_learns(tmp_path):
    options = ["--minutes=0.7", "--test-games=100", f"--out={tmp_path}"]
    subprocess.run([sys.executable, EXAMPLES / "selfplay_ppo.py", *options], check=True)
    levels = np.loadtxt(tmp_path / "curve.csv", delimiter=",", skiprows=1)[:, 1]
    assert levels[0] < 4 < 10 < levels[-1]


def test_the_readmes_agent_passes_greedy():
    code = blocks(HERE.parent / "README.md", "python")[0]
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert float(re.findall(r"level_mean +\| ([\d.]+)", output)[-1]) > 9
    assert float(re.findall(r"my agent is at level ([\d.]+)", output)[0]) > 10


def test_the_tours_agent_learns_and_has_its_curve():
    notebook = nbclient.execute(nbformat.read(HERE.parent / "examples/tour.ipynb", as_version=4))
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    printed = "".join(out.get("text", "") for out in outputs)
    first, *_, last = map(float, re.findall(r"at level (\d+\.\d)", printed))
    assert last > first + 3
    assert sum("image/png" in out.get("data", {}) for out in outputs) == 1


def test_a_saved_model_plays_a_match_and_on_the_board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = HERE.parent / "docs" / "guides" / "environments.md"
    (recipe,) = (code for code in blocks(page, "python") if "sb3" in code)
    exec(recipe, names := {})
    game = pb.display.play(names["agent"], side="blue").game
    assert (game.tags["Red"], len(game.moves)) == ("my agent", 1)


CHECK = """
    expected = sorted(game for batch in train.batches(999) for game in batch.games.tolist())
    for workers, method in ((0, None), (2, "fork"), (3, "spawn")):
        options = {"persistent_workers": workers > 0, "multiprocessing_context": method}
        loader = torch.utils.data.DataLoader(Examples(train), None, num_workers=workers, **options)
        first, second = (torch.cat([games for *_, games in loader]).tolist() for _ in range(2))
        assert sorted(first) == sorted(second) == expected and first != second
    print("each row once")
"""


def test_a_data_loader_with_workers_gives_each_row_once(tmp_path):
    page = HERE.parent / "docs" / "guides" / "training.md"
    (recipe,) = (code for code in blocks(page, "python") if "torch" in code)
    (tmp_path / "recipe.py").write_text(recipe + CHECK)
    output = subprocess.check_output([sys.executable, "recipe.py"], cwd=tmp_path, text=True)
    assert output.startswith("torch.Size([512, 9, 19, 15])")
    assert output.endswith("each row once\n")
