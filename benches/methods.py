"""What each method of the AlphaZero example is worth: its level after equal time without it."""

import argparse
import contextlib
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

import phutball as pb
from phutball import players
from timing import report

EXAMPLE = Path(__file__).parents[1] / "examples" / "alphazero.py"
MINUTES, GAMES, SEEDS = 3, 200, (0, 1)

# Every run begins with all the methods, including the one that the example leaves out.
EVERY_METHOD = {
    "simulations=32, ": "simulations=32, quick=(8, 0.75), ",
    "(surprises + ": "(surprises * net.tensor(batch.searched) + ",
}
CHANGES = {
    "every method": {},
    "a job for each round": {
        "actor.play(GAMES)": "pb.selfplay(games=GAMES, player=student, seed=seed, "
        "**games, **SELFPLAY)"
    },
    "no quick searches": {"quick=(8, 0.75), ": ""},
    "considered=16": {'"considered": 8': '"considered": 16'},
    "value_scale=0.1": {'"value_scale": 0.5': '"value_scale": 0.1'},
    "no resigning": {'"resign": 0.9, ': ""},
    "opening=0": {'"opening": (0, 8), ': ""},
    "all games from the centre": {'"start": first_positions(args.rules)': '"rules": args.rules'},
    "a window of 48 rounds": {"min(4 + done // 25, 48)": "48"},
    "only near the ball": {"around[2:-2, 1:-1]": "around[:0]"},
    "results alone as targets": {"0.2 + 0.8 * 0.9**batch.turns_left": "1"},
    "1,000 lessons": {"args.lessons": "1000"},
}  # fmt: skip


def level_with(changes: dict[str, str], seed: int) -> pb.Rating:
    """It runs the example's own text, with these parts replaced."""
    text = EXAMPLE.read_text()
    for old, new in (*EVERY_METHOD.items(), *changes.items()):
        if text.count(old) != 1:
            raise ValueError(f"the example must hold {old!r} once")
        text = text.replace(old, new)
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        Path(out, "changed.py").write_text(text)
        sys.path.insert(0, out)
        example: Any = __import__("changed")
        options = {"width": 192, "blocks": 2, "lessons": 0, "test_games": 2, "out": Path(out)}
        options |= {"rules": pb.Rules(), "device": "cpu", "minutes": MINUTES, "seed": seed}
        example.main(argparse.Namespace(**options))
        del sys.modules["changed"], sys.path[0]
        player = players.Model(Path(out, "model.onnx"), considered=8, value_scale=0.5)
        return pb.rate(player, games=GAMES, max_turns=400, progress=False)


def main() -> None:
    for seed in SEEDS:
        for name, changes in CHANGES.items():
            found = level_with(changes, seed)
            error = (found.level_high - found.level_low) / 2
            report(f"{name}, seed {seed}", f"level {found.level:.1f} ± {error:.1f}")
