"""The examples in the README, the manual, the docstrings and the tour all run."""

import doctest
import importlib
import pkgutil
import re
import shlex
import subprocess
import sys

import nbclient
import nbformat
import phutball as pb
import pytest
from helpers import HERE, blocks, cli

ROOT = HERE.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        if not re.search(r"import (torch|jax|mctx)|sb3|onnx", block):  # torch_extra runs those.
            exec(block, names)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("phutball ") and not re.search("--dask|onnx", line):
            assert cli(*shlex.split(line, comments=True)[1:], input="").exit_code == 0, line
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_only_the_changelog_speaks_of_old_versions():
    for page in set(PAGES) - {ROOT / "CHANGELOG.md"}:
        assert not re.search(r"(?<![\d.])0\.\d+\.\d", page.read_text("utf-8")), page


def test_the_citation_is_of_this_version():
    assert f"\nversion: {pb.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_page_on_checkpoints_shows_what_its_example_prints(capsys):
    page = ROOT / "docs" / "guides" / "comparing.md"
    exec(blocks(page, "python")[0], {})
    assert [capsys.readouterr().out] == blocks(page, "text")


def test_the_process_pool_example_as_a_script_whose_workers_import_it(tmp_path):
    spawn = "import multiprocessing\nmultiprocessing.set_start_method('spawn', force=True)\n"
    (example,) = blocks(ROOT / "docs" / "guides" / "clusters.md", "python")
    (tmp_path / "job.py").write_text(spawn + example)
    subprocess.run([sys.executable, "job.py"], cwd=tmp_path, check=True)
    assert len(pb.Dataset(tmp_path / "games")) == 20_000


def test_docstrings():
    found = (module.name for module in pkgutil.walk_packages(pb.__path__, "phutball."))
    without_torch = (name for name in found if not name.endswith(("sb3", "export")))
    modules = [pb, *map(importlib.import_module, without_torch)]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 15
    assert not any(result.failed for result in results)


def test_the_readmes_picture_is_todays_drawing():
    picture = pb.display.board("ball k6 men j7 h8 g10 h11 h9 d13 m14", move="k6-g9-g11-j11")
    assert (ROOT / "docs" / "images" / "board.svg").read_text("utf-8") == picture.svg


def test_the_picture_of_a_review_is_that_of_its_pages_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(ROOT / "docs" / "guides" / "reviews.md", "python")[0], names := {})
    assert (ROOT / "docs" / "images" / "review.svg").read_text("utf-8") == names["report"].svg


def test_the_tour_runs_without_pytorch_and_says_what_to_install():
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    hidden = "import sys; sys.modules['torch'] = sys.modules['sb3_contrib'] = None"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(hidden))
    nbclient.NotebookClient(notebook, timeout=120).execute()
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    assert "pip install sb3-contrib" in "".join(out.get("text", "") for out in outputs)
    results = [out["data"] for out in outputs if "data" in out]
    assert ["<img" in result["text/html"] for result in results] == [True] * 7
    assert sum("application/vnd.jupyter.widget-view+json" in result for result in results) == 5
