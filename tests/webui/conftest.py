"""The page in the real Chromium, against a real server. Every test also checks the console and the origin."""

import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import platformdirs
import pytest
from filelock import FileLock

from support import cloning
from support.server import TIMEOUT, running_server

AXE = "axe-core@4.14.1"
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`))"""
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--host-resolver-rules=MAP pi.local 127.0.0.1",  # our own server, by a name that is no secure context
]
# The script waits for its messages, which may come after the page's `load`.
STARTED = (
    "Promise.all([...document.querySelectorAll('[type=module]')].map((it) => import(it.src))).then(() => {})"
)
PAGES = pytest.StashKey()
REFUSAL = "Failed to load resource"  # Chromium logs this for any status from 400, however it is handled


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


# Not for the session: while Playwright runs, its event loop keeps other tests from starting one.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=TIMEOUT * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=tool("chromium"), args=FLAGS)


@pytest.fixture(scope="session")
def findings():
    """`findings(page)` is what axe-core finds serious. Its npm package is downloaded once for all runs."""
    folder = platformdirs.user_cache_path("cosyvoice-lite-tests") / AXE
    script = folder / "node_modules" / "axe-core" / "axe.min.js"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not script.exists():
            subprocess.run([tool("npm"), "install", "--ignore-scripts", "--prefix", folder, AXE], check=True)

    def find(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(script.read_text(encoding="utf-8"))
        return page.evaluate(FINDINGS)

    return find


@pytest.fixture(scope="module")
def server(models_with, tiny_piper, tiny_cosyvoice, tmp_path_factory):
    models = models_with(tiny_piper, tiny_cosyvoice)
    cloning.install_graphs(models)
    with running_server(models, tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    """Pages close before any fixture stops their server, or a late request would be a fault."""
    if PAGES in item.stash:
        item.stash[PAGES].close()


@pytest.fixture
def visit(browser, request):
    """`visit(url)` is a page in a new profile. `refusals` are the failed requests that the test provokes."""
    faults = []

    def open_page(url, *, refusals=(), script="", before=None, **options):
        options = {"locale": "en-US", "reduced_motion": "reduce"} | options
        page = contexts.enter_context(browser.new_context(**options)).new_page()
        page.set_default_timeout(TIMEOUT * 1000)

        def logged(message):
            provoked = REFUSAL in message.text and any(str(cause) in message.text for cause in refusals)
            if message.type == "error" and not provoked:
                faults.append(f"console: {message.text} at {message.location['url']}")

        def requested(request):
            target = urlsplit(request.url.removeprefix("blob:"))
            if target.scheme != "data" and target[:2] != urlsplit(url)[:2]:
                faults.append(f"another origin: {request.url}")

        page.on("console", logged)
        page.on("request", requested)
        page.on("pageerror", lambda error: faults.append(f"uncaught: {error.stack}"))
        page.add_init_script(script)
        if before:
            before(page)
        page.goto(url)
        page.evaluate(STARTED)
        return page

    contexts = request.node.stash[PAGES] = ExitStack()
    yield open_page
    assert faults == []
