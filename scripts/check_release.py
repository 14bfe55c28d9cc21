"""Builds the wheel and the sdist into dist/, and tries each way of installing them.

Each goes into a clean environment outside the checkout and runs the README's main job. The wheel
also runs the tests with the lowest versions that pyproject.toml allows. Naming some of `wheel`,
`sdist`, `git` and `lowest` runs only those.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    print("+", *command, flush=True)
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def installed(folder: Path, *requirements: str | Path) -> Path:
    """The programs of a new environment that has these requirements."""
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    install = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "--quiet"]
    run(*install, "--no-compile", *requirements, cwd=folder)
    return programs


def main_job(folder: Path, requirement: str | Path) -> None:
    job = ["selfplay", "--games", "100000", "--out", "games", "--no-progress", "--json"]
    command = installed(folder, requirement) / "phutball"
    run(command, "analyse", "h10", "--nodes", "1000", cwd=folder)  # It needs the network's file.
    summary = json.loads(run(command, *job, cwd=folder))
    if summary["games"] != 100_000:
        sys.exit(f"the job did not finish: {summary}")


def lowest_versions(folder: Path, wheel: Path) -> None:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = settings["project"]
    extras = (needs for name, needs in project["optional-dependencies"].items() if name != "sb3")
    pins = [
        need.replace(">=", "==") for needs in (project["dependencies"], *extras) for need in needs
    ]
    python = installed(folder, wheel, *pins, *settings["dependency-groups"]["test"]) / "python"
    subprocess.run([python, "-m", "pytest", "-q", ROOT / "tests"], cwd=folder, check=True)


def main(chosen: list[str]) -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    run(sys.executable, "-m", "maturin", "build", "--release", "--out", DIST)
    run(sys.executable, "-m", "maturin", "sdist", "--out", DIST)
    (wheel,), (sdist,) = DIST.glob("*-abi3-*.whl"), DIST.glob("*.tar.gz")
    run(sys.executable, "-m", "twine", "check", "--strict", wheel, sdist)
    checks = {
        "wheel": (main_job, wheel),
        "sdist": (main_job, sdist),
        "git": (main_job, f"git+{ROOT.as_uri()}"),
        "lowest": (lowest_versions, wheel),
    }
    for name in chosen or checks:
        check, source = checks[name]
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder), source)
        print(f"{name}: passed", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
