"""A JupyterLab on loopback, and a Chromium that runs notebooks in it."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

# Tests wait for conditions and never for a time, so a long limit costs nothing on a fast machine.
SECONDS = 120
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NO_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    # Otherwise cells out of sight are not in the page.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Its folder, address and token. It reads and writes nothing of the user's."""
    home = tmp_path_factory.mktemp("jupyter")
    for name, values in SETTINGS.items():
        extension, plugin = name.split(":")
        path = home / "settings" / extension / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={home}"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    env = os.environ | {name: str(home / folder) for name, folder in folders.items()}
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=env | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + SECONDS
        while "is running at" not in log.read_text() or not list(home.glob("runtime/jp*.json")):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield home, json.loads(next(home.glob("runtime/jp*.json")).read_text())["url"], token
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert path, f"the browser tests need one of {', '.join(BROWSERS)} on PATH"
    expect.set_options(timeout=SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_NETWORK)


class Notebook:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))

    def run(self, code):
        """Starts the code in a new last cell, and returns that cell's output area."""
        index = self.page.evaluate(
            """code => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const index = notebook.widgets.length;
                notebook.model.sharedModel.insertCell(index, {cell_type: "code", source: code});
                notebook.activeCellIndex = index;
                notebook.deselectAll();
                jupyterapp.commands.execute("notebook:run-cell");
                return index;
            }""",
            code,
        )
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea")

    def wait_for_kernel(self):
        is_connected = f"window.jupyterapp && {KERNEL}?.connectionStatus === 'connected'"
        self.page.wait_for_function(is_connected)
        self.page.evaluate(f"jupyterapp.restored.then(() => {KERNEL}.info).then(() => {{}})")
        ready = self.run("import winlose as wl\nfrom winlose.games import *\nprint('ready')")
        expect(ready).to_contain_text("ready")

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)

    @contextlib.contextmanager
    def beside(self, saved, trusted):
        """Another notebook, opened with a kernel of its own."""
        name = f"{secrets.token_hex(4)}.ipynb"
        for cell in saved.cells:
            cell.metadata.trusted = trusted
        # The server signs what it saves, if every cell is trusted.
        self.page.evaluate(
            """async ([path, content]) => {
                await jupyterapp.serviceManager.contents.save(
                    path, {type: "notebook", format: "json", content});
                window.copy = await jupyterapp.commands.execute("docmanager:open", {path});
            }""",
            [name, saved],
        )
        try:
            yield self.page.locator(".jp-NotebookPanel:visible")
        finally:
            self.page.evaluate("copy.dispose()")


@pytest.fixture(scope="session")
def notebook(server, browser):
    """One for all the tests, since starting is the slow part."""
    folder, url, token = server
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    empty = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel)
    nbformat.write(empty, folder / "play.ipynb")
    page = browser.new_page(viewport={"width": 1200, "height": 1000}, device_scale_factor=1.5)
    page.set_default_timeout(SECONDS * 1000)
    notebook = Notebook(page, folder)
    page.goto(f"{url}lab/tree/play.ipynb?token={token}")
    notebook.wait_for_kernel()
    return notebook
