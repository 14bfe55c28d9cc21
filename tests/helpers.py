"""What several test files use."""

import hashlib
import itertools
import json
import random
import re
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import phutball as pb
import pyarrow as pa
import pyarrow.parquet as pq
from click.testing import CliRunner
from phutball._cli import main
from phutball.datasets import shard
from reference import random_position

HERE = Path(__file__).parent
ID, LADDER = "phutball/Phutball-v0", "phutball/Ladder-v0"
# Explicit addresses keep Dask on this machine.
LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}


def cases(name):
    return [json.loads(line) for line in (HERE / "cases" / name).read_text().splitlines()]


def position_of(case):
    rules = pb.Rules(case["rows"], case["cols"], must_continue=case["must_continue"])
    return pb.Position(case["ball"], case["men"], turn=case["turn"], rules=rules)


def crowded(rules="25x25"):
    """A position with far more jumps than can be listed."""
    rules = pb.Rules.parse(rules)
    board = random_position(random.Random(1), rules, 0.5).board % 2
    board[rules.rows // 2, rules.cols // 2] = 2
    return pb.Position.from_array(board, rules=rules)


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def drawn_network(seed):
    """The file of a version 1 network whose small weights come from a hash of the seed."""
    sizes = [(5284 * 128, "u1", 8, 128), (32 * 128, "<i2", 256, 0), (32, "<i4", 512, 50_000)]
    sizes += [(32, "<i2", 2048, 0), *sizes[1:], (3534 * 32, "<i2", 64, 0)]
    body = b"phutball net\x01\0\0\0"
    for part, (count, dtype, spread, middle) in enumerate(sizes):
        words = np.frombuffer(hashlib.shake_128(f"{seed} {part}".encode()).digest(2 * count), "<u2")
        body += (words.astype(int) % (spread + 1) - spread // 2 + middle).astype(dtype).tobytes()
    return sealed(body)


def last_legal(batch):
    return batch.action_masks.shape[1] - 1 - batch.action_masks[:, ::-1].argmax(axis=1)


def first_jump(position):
    """A player of whole turns: it jumps if it can."""
    return next(position.jumps(), None) or next(position.moves())


def flat(batch):
    return np.zeros(batch.action_masks.shape, np.float32), np.zeros(len(batch), np.float32)


def files_in(folder):
    """All that it holds, hidden or not, but for the empty file that a job locks."""
    return (path for path in folder.iterdir() if path.name != ".phutball.lock")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def rows_of(batches):
    """Everything in some training batches, as a dict for each row."""
    return [
        {
            "game": int(batch.games[row]),
            "position": batch.positions[row],
            "turns_left": int(batch.turns_left[row]),
            "search_value": None if np.isnan(value) else float(value),
            "arrays": b"".join(array[row].tobytes() for array in list(vars(batch).values())[:6]),
        }
        for batch in batches
        for row, value in enumerate(batch.search_values)
    ]


def with_lists(rows):
    """Rows that another tool read from shards, with their policies read as docs/formats.md says."""
    for row in rows:
        for name, dtype in [("policy_action", "<u2"), ("policy_weight", "<f4")]:
            stored = row.pop(f"{name}_bytes")
            row[f"{name}s"] = None if stored is None else np.frombuffer(stored, dtype).tolist()
    return rows


def rewrite(path, column, row, value):
    """Change one cell of a shard and seal it again, as a faulty writer would."""
    opened = shard.Shard.open(path)
    rows = with_lists(pq.read_table(path).to_pylist())
    rows[row][column] = value
    table = pa.Table.from_pylist(rows, schema=shard.SCHEMA)
    path.write_bytes(shard.encode(table, opened.settings, opened.planned))


def cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def assert_same(ours, theirs):
    """Equal values, shapes and dtypes, through tuples, dicts and arrays of arrays."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        assert_same([ours[key] for key in theirs], list(theirs.values()))
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def megabytes_taken(call):
    """How much `call` adds to the peak memory of a fresh process, which must be on Linux."""
    code = (
        "import contextlib, phutball as pb\n"
        "peak = lambda: int(next(l for l in open('/proc/self/status') if 'HWM' in l).split()[1])\n"
        f"before = peak()\n{call}\nprint(peak() - before)"
    )
    return int(subprocess.check_output([sys.executable, "-c", code], cwd=HERE)) / 1024


def assert_ctrl_c_stops(setup, call):
    """`call` must be under way, and must end in KeyboardInterrupt when it gets the signal."""
    code = (
        "import signal, gymnasium as gym, phutball as pb\nfrom helpers import *\n"
        f"signal.signal(signal.SIGINT, signal.default_int_handler)\n{setup}\n"
        f"try:\n    print(flush=True); {call}\n"
        "except KeyboardInterrupt:\n    print('stopped', flush=True)"
    )
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=HERE, stdout=subprocess.PIPE, text=True) as child:
        try:
            child.stdout.readline()
            time.sleep(0.4)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=10)[0] == "stopped\n"
        finally:
            child.kill()


class Hashed:
    """An evaluator whose answers are arbitrary, but depend on the position alone."""

    def __init__(self, rules="9x7", *, seed=0, sharpness=5):
        rng, rules = np.random.default_rng(seed), pb.Rules.parse(rules)
        self.weights = rng.integers(1000, size=(3 * rules.rows * rules.cols, rules.num_actions + 1))
        self.sizes, self.distinct, self.padding, self.sharpness = [], [], 0, sharpness

    def __call__(self, batch):
        self.sizes.append(len(batch))
        self.distinct.append(len(set(batch.positions)))
        self.padding += np.sum(~batch.observations[:, 0].any(axis=(1, 2)))
        numbers = (
            batch.observations.reshape(len(batch), -1) @ self.weights.astype(float) % 997 / 997
        )
        return self.sharpness * numbers[:, 1:], 2 * numbers[:, 0] - 1


class Net:
    """A linear network on 9x7, of which stored samples hold games. `noise` disturbs its answers."""

    def __init__(self, trained=0.0, noise=0.0):
        numbers = np.arange(189 * 73.0).reshape(189, 73)
        self.weights = np.sin(numbers**2) + trained * np.cos(numbers**2)
        self.noise, self.rng = noise, np.random.default_rng(0)

    def evaluate(self, batch):
        sums = batch.observations.reshape(len(batch), -1) @ self.weights
        sums += self.rng.normal(0, self.noise, sums.shape)
        sums[:, 63:66] += 3  # Hops towards its goal, so that games end.
        return sums[:, :72], np.tanh(sums[:, 72] / 4)

    def act(self, batch):
        return np.where(batch.action_masks, self.evaluate(batch)[0], -np.inf).argmax(axis=1)

    def move(self, position):
        scores = self.evaluate(pb.players.Batch([position]))[0][0]
        moves = list(itertools.islice(position.moves(), len(scores)))
        return pb.tactics.winning_jump(position) or moves[scores[: len(moves)].argmax()]

    def player(self, kind, **options):
        if kind is pb.players.Mcts:
            return kind(self.evaluate, simulations=2, **options)
        return kind(self.act if kind is pb.players.Policy else self.move, **options)


def press(widget, *things):
    """Click a notebook board's points and buttons, and return its last message."""
    for thing in things:
        kind = "button" if thing.isalpha() else "point"
        widget._receive({kind: thing, "seen": widget.view.get("number")})
    return widget.view["message"]
