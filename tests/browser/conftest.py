"""Real notebook servers, on loopback, in headless browsers."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from pages import Lab, Page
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
QUIET_FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0}

# Between them, both themes, both ways to lay out cells, and both ways to deliver clicks.
SETUPS = {
    "Light": {},
    "Dark": {
        "notebook-extension/tracker": '{"windowingMode": "full"}',
        "apputils-extension/kernels-settings": '{"commsOverSubshells": "perCommTarget"}',
    },
}


@contextlib.contextmanager
def serving(folder, *arguments, **variables):
    """Run a module of Python's as a server, and give its address. `{}` stands for its port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", *(argument.format(port) for argument in arguments)]
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    """JupyterLab's, which serves Notebook 7 too."""
    folder, theme = tmp_path_factory.mktemp("lab"), getattr(request, "param", "Light")
    settings = SETUPS[theme] | {
        "apputils-extension/themes": f'{{"theme": "JupyterLab {theme}"}}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
        "extensionmanager-extension/plugin": '{"enabled": false}',
    }
    for name, text in settings.items():
        path = folder / f".config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    token = secrets.token_hex()
    options = ["--no-browser", "--ip=127.0.0.1", "--port={}", f"--IdentityProvider.token={token}"]
    options += [*QUIET_LAB, *["--allow-root"] * (os.geteuid() == 0)]
    kinds = ("CONFIG", "RUNTIME", "DATA")
    folders = {f"JUPYTER_{kind}_DIR": str(folder / ".config") for kind in kinds}
    with serving(folder, "jupyterlab", *options, **folders) as address:
        yield folder, address, token, theme


def pytest_generate_tests(metafunc):
    if "lab" in metafunc.fixturenames:
        metafunc.parametrize("server", SETUPS, indirect=True, scope="module")
        metafunc.parametrize("width", [1366, 1024])


@contextlib.contextmanager
def browsing(program, width=1366):
    """A page that must ask nothing of any other host."""
    path = os.environ.get(program.upper()) or shutil.which(program)
    assert path, f"install {program}, or set {program.upper()} to its path"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        if program == "chromium":
            browser = playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)
        else:
            options = {"channel": "moz-firefox", "firefox_user_prefs": QUIET_FIREFOX}
            browser = playwright.firefox.launch(executable_path=path, **options)
        page, requests = browser.new_page(viewport={"width": width, "height": 768}), []
        page.on("request", lambda request: requests.append(urlsplit(request.url)))
        yield page
        assert {url.hostname for url in requests if url.scheme.startswith("http")} <= {"127.0.0.1"}


@pytest.fixture
def lab(server, width):
    folder, address, token, theme = server
    with browsing("chromium", width) as page:
        yield Lab(page, f"{theme}-{width}", folder, f"{address}/lab/tree/{{}}?reset&token={token}")


@pytest.fixture
def lab_in_firefox(server):
    if not (os.environ.get("FIREFOX") or shutil.which("firefox")):
        pytest.skip("install Firefox, or set FIREFOX to its path")
    folder, address, token, _ = server
    with browsing("firefox") as page:
        yield Lab(page, "firefox", folder, f"{address}/lab/tree/{{}}?reset&token={token}")


@pytest.fixture
def notebook7(server):
    folder, address, token, _ = server
    with browsing("chromium") as page:
        yield Lab(page, "notebook7", folder, f"{address}/notebooks/{{}}?token={token}")


@pytest.fixture
def marimo(tmp_path):
    """It opens the source of an app."""
    options = ["--headless", "--host=127.0.0.1", "--port={}"]
    quiet = {"MARIMO_SKIP_UPDATE_CHECK": "1", "XDG_CONFIG_HOME": str(tmp_path)}
    with contextlib.ExitStack() as stack:

        def run(source):
            (tmp_path / "app.py").write_text(source)
            server = serving(tmp_path, "marimo", "run", "app.py", *options, **quiet)
            address, page = stack.enter_context(server), stack.enter_context(browsing("chromium"))
            page.goto(address)
            return Page(page, "marimo")

        yield run


@pytest.fixture
def offline():
    """A page with no network. An export asks for scripts that it can do without."""
    with browsing("chromium") as page:
        page.context.set_offline(True)
        yield Page(page, "export")
