"""Real JupyterLab, on loopback, in headless Chromium at 1366 x 768. Screenshots go to runs/."""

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


# Between them, both themes, both ways to lay out cells, and both ways to deliver clicks.
SETUPS = {
    "Light": {},
    "Dark": {
        "notebook-extension/tracker": '{"windowingMode": "full"}',
        "apputils-extension/kernels-settings": '{"commsOverSubshells": "perCommTarget"}',
    },
}


@pytest.fixture(scope="module", params=SETUPS)
def server(request, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("lab")
    settings = SETUPS[request.param] | {
        "apputils-extension/themes": f'{{"theme": "JupyterLab {request.param}"}}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
        "extensionmanager-extension/plugin": '{"enabled": false}',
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
            yield (
                tmp_path,
                f"http://127.0.0.1:{port}/lab/tree/{{}}?reset&token={token}",
                request.param,
            )
        finally:
            server.terminate()


class Lab:
    """A notebook, whose last board is the one that is played on."""

    def __init__(self, page, folder, url, theme):
        self.page, self.folder, self.url, self.theme = page, folder, url, theme

    def open(self, *cells):
        cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        name = f"{secrets.token_hex(3)}.ipynb"
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)
        self.page.goto(self.url.format(name))
        expect(self.page.get_by_text("| Idle")).to_be_visible()

    def run(self, index):
        """Run a cell, and scroll so that its last line is at the top."""
        cell = self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        expect(cell.locator(".jp-OutputArea-output").last).not_to_be_empty()
        cell.locator(".cm-line").last.evaluate("line => line.scrollIntoView()")
        self.board = cell.locator(".phutball-widget")
        return cell

    def find(self, thing):
        """A button by its label, or a point."""
        if thing[0].islower():
            return self.board.locator(f"[data-point={thing}]")
        return self.board.get_by_role("button", name=thing)

    def click(self, thing, then):
        self.find(thing).click()
        expect(self.board).to_contain_text(then)

    def type(self, keys, then):
        for key in keys.split():
            self.page.keyboard.press(key)
        expect(self.board).to_contain_text(then)

    def expect_moves(self, *moves):
        expect(self.board.get_by_role("listitem")).to_have_text(list(moves))

    def shoot(self, name):
        self.page.screenshot(path=HERE.parent / f"runs/screenshots/{name}-{self.theme}.png")


@pytest.fixture
def lab(server):
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page, requests = browser.new_page(viewport={"width": 1366, "height": 768}), []
        page.on("request", lambda request: requests.append(urlsplit(request.url)))
        yield Lab(page, *server)
        assert {url.hostname for url in requests if url.scheme.startswith("http")} == {"127.0.0.1"}
