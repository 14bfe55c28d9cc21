"""How far PPO gets on one core: the README's agent, the same without masks, and self-play."""

import importlib.util
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import report, target

ROOT = Path(__file__).parents[1]
RUNS = ROOT / "runs" / "learning"
SEEDS = range(3)


def readme(seed: int, *, masked: bool) -> list[str]:
    code = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]
    changes = {"verbose=1": f"seed={seed}", "print(pb.rate(": "print(pb.rate(games=1000, player="}
    if not masked:
        changes |= {
            "sb3_contrib": "stable_baselines3",
            "MaskablePPO": "PPO",
            "500_000": "1_000_000",
        }
    for old, new in changes.items():
        assert old in code, old
        code = code.replace(old, new)
    return ["-c", code]


def self_play(seed: int) -> list[str]:
    out = RUNS / f"selfplay-{seed}"
    return [str(ROOT / "examples" / "selfplay_ppo.py"), f"--seed={seed}", f"--out={out}"]


def level_and_minutes(name: str, arguments: list[str]) -> tuple[float, float]:
    """Runs Python on one core, unless its output has been kept."""
    if not (log := RUNS / f"{name}.txt").exists():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        began = time.monotonic()
        output = subprocess.check_output([sys.executable, *arguments], text=True, timeout=3600)
        RUNS.mkdir(parents=True, exist_ok=True)
        log.write_text(f"{output}{(time.monotonic() - began) / 60:.2f}")
    text = log.read_text()
    return float(re.findall(r"is at level ([\d.]+)", text)[-1]), float(text.split()[-1])


def main() -> None:
    if not importlib.util.find_spec("sb3_contrib"):
        report("learning", "not run: `make test-torch` installs what it needs")
        return
    for name, what, arguments, least in [
        ("masked", "MaskablePPO, 500,000 steps", lambda seed: readme(seed, masked=True), 10.5),
        ("plain", "PPO, a million steps", lambda seed: readme(seed, masked=False), 10),
        ("selfplay", "the self-play example", self_play, 12.5),
    ]:
        runs = [level_and_minutes(f"{name}-{seed}", arguments(seed)) for seed in SEEDS]
        report(what, ", ".join(f"level {level} in {minutes:.1f} min" for level, minutes in runs))
        target("the median level", statistics.median(level for level, _ in runs), at_least=least)
