"""The widgets in real JupyterLab, on loopback, in headless Chromium. Screenshots go to runs/."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import nbformat
import pytest
from helpers import HERE
from playwright.sync_api import expect, sync_playwright

CELLS = [
    "import phutball as pb\nboard = pb.display.play(None, start='11x9 e4 men e5 f7 g9')\nboard",
    "print('moves:', *board.game.moves)\npb.display.replay(board.game)",
    "pb.display.play('greedy', side='blue', rules='7x5', seed=0)",
    "pb.tournament({'<i>$a$</i>': 'greedy', 'b': 'level:8'}, games=20, progress=False)",
]
QUIET_LAB = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(params=["Light", "Dark"])
def lab(request, tmp_path):
    cells = [nbformat.v4.new_code_cell(cell) for cell in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    settings = {
        "apputils-extension/themes": f'{{"theme": "JupyterLab {request.param}"}}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
        "extensionmanager-extension/plugin": '{"enabled": false}',
        "notebook-extension/tracker": '{"windowingMode": "none"}',
    }
    for name, text in settings.items():
        path = tmp_path / f".config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--ip=127.0.0.1",
        f"--port={port}",
    ]
    command += [
        f"--IdentityProvider.token={token}",
        *QUIET_LAB,
        *["--allow-root"] * (os.geteuid() == 0),
    ]
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / ".config") for kind in ("CONFIG", "RUNTIME")}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}", request.param
        finally:
            server.terminate()


def test_play_and_replay(lab):
    url, theme = lab
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page, requests = browser.new_page(viewport={"width": 1100, "height": 2100}), []
        page.on("request", lambda request: requests.append(urlsplit(request.url)))
        page.goto(url)
        expect(page.get_by_text("| Idle")).to_be_visible()

        def run(cell):
            page.locator(".jp-Cell .cm-content").nth(cell).click()
            page.keyboard.press("Control+Enter")
            return page.locator(".phutball").nth(cell)

        def click(thing, then):
            if thing[0].isupper():
                board.get_by_role("button", name=thing).click()
            else:
                board.locator(f"[data-point={thing}]").click()
            expect(board).to_contain_text(then)

        board = run(0)
        click("a2", "Blue to move")
        click("Undo", "Red to move")
        click("e4", "ringed point")
        click("e6", "Red is jumping")
        click("Take back hop", "Red to move")
        click("e6", "Red is jumping")
        click("g8", "Red is jumping")
        expect(board.locator("polygon")).to_have_count(2)
        board.screenshot(path=HERE.parent / f"runs/screenshots/jumping-{theme}.png")
        click("Stop here", "Blue to move")
        click("g9", "a man is there")
        click("g10", "Red to move")
        click("Hint", "Hint: g8-g11")
        click("g8", "ringed point")
        click("g11", "Red has won")

        board = run(1)
        expect(page.get_by_text("moves: e4-e6-g8 g10 g8-g11")).to_be_visible()
        board.locator("svg").click()
        for key, turn in [("ArrowRight", 1), ("End", 3), ("ArrowLeft", 2)]:
            page.keyboard.press(key)
            expect(board).to_contain_text(f"Turn {turn} of 3")
        board.get_by_role("slider").fill("1")
        expect(board).to_contain_text("Turn 1 of 3: e4-e6-g8")

        board = run(2)
        expect(board.get_by_role("button", name="Undo")).to_be_disabled()
        click("a2", "Red: greedy")
        expect(board.get_by_role("button", name="Undo")).to_be_enabled()
        run(3)
        expect(page.get_by_role("cell", name="<i>$a$</i>")).to_be_visible()
        page.screenshot(path=HERE.parent / f"runs/screenshots/lab-{theme}.png")
        assert {url.hostname for url in requests if url.scheme.startswith("http")} == {"127.0.0.1"}
