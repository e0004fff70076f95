"""The built web app, in a real browser, against the real server."""

import shutil
import threading
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tieout import Workspace
from tieout.server import ServerSettings, create_app
from tieout.server.listening import address_of, bind
from tieout.server.pages import STATIC

from .shop import write_shop

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
PATIENCE_MS = 120_000
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE_MS)


class Site:
    """A server on a real port, which can be stopped and started again."""

    def __init__(self, workspace):
        self.workspace, self.port = workspace, 0

    def start(self):
        app = create_app(self.workspace, ServerSettings(_env_file=None, api_key="", rate_limit=0))
        listener = bind("127.0.0.1", self.port)
        self.url, self.port = address_of(listener), listener.getsockname()[1]
        self.server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        self.thread = threading.Thread(target=self.server.run, args=([listener],))
        self.thread.start()

    def stop(self):
        self.server.should_exit = True
        self.thread.join()

    def new_key(self, **rights):
        return self.workspace.desk.store.keys.make(f"user-{uuid.uuid4().hex[:8]}", **rights)


@contextmanager
def serving(folder, **options):
    with Workspace.open(folder, **options) as workspace:
        site = Site(workspace)
        site.start()
        try:
            yield site
        finally:
            site.stop()


class App:
    """One person's page."""

    def __init__(self, page, url):
        self.page, self.role = page, page.get_by_role
        self.complaints, self.requests = [], []
        self.expected = None
        """Words of the one kind of console error that the test brings about."""
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url.removeprefix("blob:").removeprefix(url)))
        self.question = self.role("textbox", name="Question")
        self.last = self.role("article").last
        self.panel = self.role("dialog")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def send(self, question):
        self.question.fill(question)
        self.question.press("Enter")

    def ask(self, question):
        self.send(question)
        return self.answered(question)

    def answered(self, question):
        exchange = self.role("article").filter(has=self.role("heading", name=question, exact=True)).last
        expect(exchange.get_by_role("button", name="Trace")).to_be_visible()
        return exchange

    def audit(self):
        """No serious or critical axe finding, and nothing that makes the page scroll sideways."""
        expect(self.page.locator(".loading")).to_have_count(0)
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then(result => result.violations)")
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []
        wide = "parts => parts.filter(part => part.scrollWidth > part.clientWidth).map(part => part.className)"
        assert self.page.locator("html, .page-body, .source-body").evaluate_all(wide) == []


# Playwright holds this thread's event loop until it stops, which tests elsewhere need.
@pytest.fixture(scope="module")
def browser(needs):
    chromium = needs(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    needs((STATIC / "index.html").exists() and AXE.exists(), "The web app (make install)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """Needs keys, so each test has a user and threads of its own."""
    with serving(write_shop(tmp_path_factory.mktemp("shop"))) as site:
        site.new_key()
        yield site


@pytest.fixture
def serve(browser):
    with ExitStack() as stack:
        yield lambda folder, **options: stack.enter_context(serving(folder, **options))


@pytest.fixture
def visit(browser, serve):
    """Opens a page, which must end the test with no console error and no request to another host."""
    apps = []

    def open_(site, path="/", *, user=None, **device):
        context = browser.new_context(base_url=site.url, **{"locale": "en-US", "reduced_motion": "reduce"} | device)
        context.set_default_timeout(PATIENCE_MS)
        if user is not None:
            assert context.request.post("/auth/session", data={"key": site.new_key(**user)[1]}).ok
        apps.append(App(context.new_page(), site.url))
        apps[-1].page.goto(path)
        return apps[-1]

    yield open_
    complaints = [each for app in apps for each in app.complaints if not (app.expected and app.expected in each)]
    for app in apps:
        app.page.context.close()
    assert complaints == []
    assert [url for app in apps for url in app.requests if not url.startswith("/")] == []


@pytest.fixture
def app(visit, shop):
    return visit(shop, user={"admin": True})
