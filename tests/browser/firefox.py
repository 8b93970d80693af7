"""Drive an ordinary Firefox by WebDriver BiDi. Playwright can drive only its own build of it."""

import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count
from tempfile import TemporaryDirectory

import websocket  # comes with Jupyter's server

from scripts.lab import PATIENCE

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Page:
    def __init__(self, socket, address):
        self.socket, self.numbers = socket, count()
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="interactive")

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def until(self, expression):
        """The value of a JavaScript expression, as soon as it has one that is not false."""
        deadline, target = time.monotonic() + PATIENCE, {"context": self.tab}
        while time.monotonic() < deadline:
            reply = self.send(
                "script.evaluate", expression=expression, target=target, awaitPromise=False
            )
            if value := reply.get("result", {}).get("value"):
                return value
            time.sleep(0.2)
        raise TimeoutError(f"{expression} gave {reply}")

    def drag(self, y, start, end):
        actions = [
            {"type": "pointerMove", "x": round(start), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": round(end), "y": round(y), "duration": 200},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[mouse])


@contextmanager
def firefox_page(address):
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen([FIREFOX, *options], stderr=subprocess.PIPE, text=True) as browser:
            try:
                listening = next(line for line in browser.stderr if "BiDi listening on" in line)
                session = f"{listening.split()[-1]}/session"
                socket = websocket.create_connection(session, PATIENCE, suppress_origin=True)
                with closing(socket):
                    yield Page(socket, address)
            finally:
                browser.terminate()
