"""A `Model` beside PyTorch and on Dask, and labelling by the engine. It needs PyTorch."""

import random
import tempfile
from pathlib import Path
from typing import Any

import phutball as pb
import torch
from cluster import CLUSTER
from distributed import Client, LocalCluster
from phutball import players
from timing import report, seconds, side_by_side, target
from torch import Tensor, nn

ACTIONS = pb.Rules().num_actions
SEARCH = {"simulations": 8, "exploration": 1}


class Convolutional(nn.Module):
    """Five layers of 32 channels."""

    def __init__(self) -> None:
        super().__init__()
        layers = [(nn.Conv2d(n, 32, 3, padding=1), nn.BatchNorm2d(32)) for n in (3, 32, 32, 32, 32)]
        self.body = nn.Sequential(*(part for layer in layers for part in (*layer, nn.ReLU())))
        self.points, self.rest = nn.Conv2d(32, 1, 1), nn.Linear(32, 10)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        x = self.body(planes)
        rest = self.rest(x.mean((2, 3)))
        return torch.cat([self.points(x).flatten(1), rest[:, :9]], 1), rest[:, 9].tanh()

    @torch.inference_mode()
    def evaluate(self, batch: players.Batch) -> tuple[Tensor, Tensor]:
        return self(torch.from_numpy(batch.observations).float())


class Dense(nn.Sequential):
    """20 MB of weights."""

    def __init__(self) -> None:
        layers = nn.Linear(3 * 285, 1750), nn.ReLU(), nn.Linear(1750, 1750), nn.ReLU()
        super().__init__(nn.Flatten(), *layers, nn.Linear(1750, ACTIONS + 1))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        sums = super().forward(planes)
        return sums[:, :-1], sums[:, -1].tanh()


def timed(player: players.Player, games: int, **options: Any) -> float:
    job = {"opening": 4, "max_turns": 12, "progress": False}
    return seconds(lambda: pb.selfplay(games=games, player=player, **job, **options))


def beside_pytorch(folder: Path) -> None:
    net = Convolutional().eval()
    model = players.Model(players.Model.export(net, folder / "small.onnx").path, **SEARCH)
    evaluator = players.Mcts(net.evaluate, version="timed", **SEARCH)  # So it is asked no more.
    # PyTorch is quicker on batches that fit the cache, so it gets the best of several sizes.
    works = {f"{n}": lambda n=n: timed(evaluator, 256, batch_size=n) for n in (32, 64, 256)}
    times = side_by_side(works | {"model": lambda: timed(model, 256)}, rounds=3)
    report("self-play by a Model, games a second", f"{256 / times['model']:.0f}")
    target("over PyTorch's at the same batch size", times["256"] / times["model"], at_least=1.5)
    best = min(times[size] for size in works)
    report("over PyTorch's at its best batch size", f"{best / times['model']:.2f}")


def on_dask(folder: Path) -> None:
    path = players.Model.export(Dense(), folder / "large.onnx").path
    model = players.Model(path, **SEARCH)
    with LocalCluster(**CLUSTER) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        first = timed(model, 1024, executor=executor)
        works = {
            "dask": lambda: timed(model, 1024, executor=executor),
            "local": lambda: timed(model, 1024, threads=2),
        }
        times = side_by_side(works, rounds=3)
    what = f"a model of {Path(path).stat().st_size / 1e6:.0f} MB: two Dask workers / two threads"
    target(what, times["local"] / times["dask"], at_least=0.8)
    report("the same in the workers' first job", f"{times['local'] / first:.2f}")


def labelling() -> None:
    games = pb.selfplay(games=500, player="level:13", opening=4, progress=False)
    positions = random.Random(0).sample([p for g in games for p in g.positions[:-1]], 10_000)
    engine = players.Engine(nodes=300)
    works = {
        "loop": lambda: seconds(lambda: [engine.analyse(position) for position in positions]),
        "one": lambda: seconds(lambda: engine.search(positions, threads=1)),
        "two": lambda: seconds(lambda: engine.search(positions, threads=2)),
    }
    times = side_by_side(works, rounds=5)
    report("Engine.search, positions a second", f"{len(positions) / times['two']:,.0f}")
    target("over a loop of analyse", times["loop"] / times["two"], at_least=1.8)
    report("over itself on one thread", f"{times['one'] / times['two']:.2f}")


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(2)
    with tempfile.TemporaryDirectory() as folder:
        beside_pytorch(Path(folder))
        on_dask(Path(folder))
    labelling()
