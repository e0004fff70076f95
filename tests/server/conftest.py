"""A small shop in which everything that the role `west` may not see holds the word "secret"."""

import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
import uvicorn
from starlette.testclient import TestClient

from tieout import Workspace
from tieout.server import ServerSettings, create_app
from tieout.server.listening import address_of, bind

CONFIG = """
roles:
  west:
    tables: [orders]
    hide: [orders.secret_margin]
    rows: {orders: region = 'West'}
    documents: [policies]
"""
PLACES = [("West", "Acme Ltd"), ("West", "Birch & Co"), ("Secret East", "Secret Corp")]


def write_shop(root):
    rows = (f"{n},{','.join(PLACES[n % 3])},2025-{n % 12 + 1:02}-15,{n % 50}.25,{n % 7}" for n in range(1, 1801))
    files = {
        "orders.csv": "order_id,region,customer,order_date,amount,secret_margin\n" + "\n".join(rows),
        "policies/refunds.md": "# Refunds\n\n## Timing\n\nA refund is paid within 14 days.\nIt goes by card.\n",
        "board/secret.md": "# Secret\n\nThe secret bonus is paid in March.\n",
        "tieout.yaml": CONFIG,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def settings(**given):
    return ServerSettings(_env_file=None, **{"api_key": "", **given})


@pytest.fixture
def shop_folder(tmp_path):
    return write_shop(tmp_path / "shop")


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    """Has keys. Tests that share it use names of their own."""
    with Workspace.open(write_shop(tmp_path_factory.mktemp("shop"))) as workspace:
        workspace.desk.store.keys.make("first")
        yield workspace


@pytest.fixture
def serving():
    """A client of an app in this process."""
    with ExitStack() as stack:

        def serve(workspace, host="127.0.0.1", public=False, **given):
            if not isinstance(workspace, Workspace):
                workspace = stack.enter_context(Workspace.open(workspace))
            app = create_app(workspace, settings(**given), host=host, public=public)
            return stack.enter_context(TestClient(app, base_url="http://localhost:8000"))

        yield serve


@pytest.fixture(scope="package")
def url(shop):
    """Of the shop, on a real port."""
    app = create_app(shop, settings(rate_limit=0))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with bind("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield address_of(listener)
        server.should_exit = True
        thread.join()


@pytest.fixture
def user(shop, url, request):
    """Makes a new user of the shop, and gives their client."""
    with ExitStack() as stack:
        made = []

        def make(**rights):
            key, secret = shop.desk.store.keys.make(f"user {abs(hash(request.node.nodeid))} {len(made)}", **rights)
            client = httpx2.Client(base_url=url, headers={"X-API-Key": secret}, timeout=120, trust_env=False)
            client.key, client.secret = key, secret
            made.append(client)
            return stack.enter_context(client)

        yield make


@pytest.fixture(scope="session")
def ask():
    def ask(client, question, thread=None):
        response = client.post("/api/chat", json={"question": question, "thread_id": thread})
        assert response.status_code == 200, response.text
        return response.json()

    return ask


@pytest.fixture(scope="session")
def launched():
    """`tieout serve` in a process of its own."""

    @contextmanager
    def launch(folder):
        command = [sys.executable, "-m", "tieout", "serve", "-w", str(folder), "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    return launch
