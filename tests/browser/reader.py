"""A browser, a local server, and the four ways in which a page is read."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from playwright.sync_api import sync_playwright

HOST = "127.0.0.1"
PHONE = {"width": 360, "height": 740}
PHONE_WIDTHS = [320, 390]
DESKTOP = {"width": 1280, "height": 900}


class View(NamedTuple):
    device: str
    scheme: str

    @property
    def size(self):
        return PHONE if self.device == "phone" else DESKTOP

    def __str__(self):
        return f"{self.device}-{self.scheme}"


# Each differs from the one before in one respect, which is quicker to draw.
VIEWS = [
    View("phone", "light"),
    View("phone", "dark"),
    View("desktop", "dark"),
    View("desktop", "light"),
]


def find_chromium():
    named = os.environ.get("FAIRNB_CHROMIUM")
    names = [named] if named else ["chromium", "chromium-browser"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise FileNotFoundError(
        f"Found no {' or '.join(names)}. Install Chromium, or give its path "
        "in FAIRNB_CHROMIUM."
    )


@contextmanager
def chromium():
    """A browser that can reach no other machine, whatever a page asks."""
    rules = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=find_chromium(),
            args=[rules, "--no-proxy-server", "--disable-gpu"],
        ) as browser,
    ):
        yield browser


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        # The browser asks for this by itself; no page does.
        if self.path == "/favicon.ico":
            self.send_response(204)
            self.end_headers()
        else:
            super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serve(folder):
    """Serve `folder`, and yield its address."""
    with _Server((HOST, 0), partial(_Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://{HOST}:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def watch(page, home, report):
    """Call `report(check, detail)` for each error and outside request."""

    def logged(message):
        if message.type == "error":
            report("console", f"{message.text} {message.location['url']}")

    def asked(request):
        if not request.url.startswith((home, "data:", "blob:")):
            report("outside requests", request.url)

    def threw(error):
        report("console", error.message)

    listeners = {"console": logged, "pageerror": threw, "request": asked}
    for event, listener in listeners.items():
        page.on(event, listener)
    yield
    for event, listener in listeners.items():
        page.remove_listener(event, listener)


def numbers_in(figure):
    """A figure's tables, as each row's numbers under its heading."""
    rows = figure.locator("tbody tr").evaluate_all(
        "rows => rows.map((row) => [...row.cells].map((c) => c.textContent))"
    )
    return {
        heading: [
            float(cell.replace("−", "-").replace("undefined", "nan"))
            for cell in cells
        ]
        for heading, *cells in rows
    }
