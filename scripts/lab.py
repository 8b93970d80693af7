"""Drive a real JupyterLab in Chromium, for the browser tests and the explorer benchmark."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import Locator, Page, Route, expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chrome"])), None)
PATIENCE = 120  # seconds; long, because only a failure waits it out

KERNEL_IS_IDLE = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
)
SETTINGS = Path(__file__).resolve().parents[1] / "binder/lab_settings.json"  # installed with difkit


@contextmanager
def lab_server(root: Path, launcher: Sequence[str] = ()) -> Iterator[str]:
    """Serve a folder on localhost. Yields an address with `{}` where a notebook's name goes."""
    token = secrets.token_hex()
    with TemporaryDirectory() as scratch:
        overrides = Path(scratch, "defaults/overrides.d")
        overrides.mkdir(parents=True)
        shutil.copy(SETTINGS, overrides)
        private = {
            "OPENBLAS_NUM_THREADS": "1",  # as `make lab` and Binder set it
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": f"{scratch}/config",
            "JUPYTER_DATA_DIR": f"{scratch}/data",
            "JUPYTER_RUNTIME_DIR": f"{scratch}/runtime",
            "JUPYTERLAB_SETTINGS_DIR": f"{scratch}/settings",
            "JUPYTERLAB_WORKSPACES_DIR": f"{scratch}/workspaces",
        }
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            "--log-level=ERROR",
        ]
        options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        options.append(f"--LabApp.app_settings_dir={overrides.parent}")
        command = [*launcher, sys.executable, "-m", "jupyterlab", *options]
        with subprocess.Popen(command, cwd=root, env=os.environ | private) as server:
            try:
                address = _address(server, Path(scratch, "runtime"))
                yield f"{address}lab/tree/{{}}?reset&token={token}"
            finally:
                server.terminate()


def _address(server: subprocess.Popen, runtime: Path) -> str:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        time.sleep(0.2)
        for file in runtime.glob("jpserver-*.json"):
            if text := file.read_text():
                return json.loads(text)["url"]
    raise RuntimeError("JupyterLab did not start. Its messages are above.")


@contextmanager
def offline_page() -> Iterator[tuple[Page, list[str]]]:
    """A page that can reach only localhost, and a list of whatever else it asks for."""
    refused: list[str] = []

    def refuse(route: Route) -> None:
        refused.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
        yield page, refused


def command(page: Page, name: str, **arguments: str) -> None:
    """Do what one of Lab's menu entries does, and wait for it."""
    run = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
    page.evaluate(run, [name, arguments])


def open_notebook(page: Page, address: str, name: str) -> None:
    """Open a notebook, and wait for its kernel."""
    page.goto(address.format(name))
    page.wait_for_function(KERNEL_IS_IDLE)


def run_notebook(page: Page, address: str, name: str) -> None:
    """Open a notebook and run all of its cells."""
    open_notebook(page, address, name)
    command(page, "notebook:clear-all-cell-outputs")  # stored pictures must not pass for results
    command(page, "notebook:run-all-cells")


def hold_slider(page: Page, label: str, position: float) -> None:
    """Drag a slider to a position from 0 to 1, and leave `page.mouse.up()` to the caller."""
    slider: Locator = page.locator(".widget-slider", has_text=label).first
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    assert track is not None
    page.mouse.down()
    page.mouse.move(track["x"] + position * track["width"], track["y"], steps=3)
