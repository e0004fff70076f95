"""Use an installed tieout as its user would: `python check_install.py ENV [DEMO]`.

ENV is an environment that holds only tieout and its requirements. The demo is served from an empty folder, with
nothing but that environment on the PATH, so neither the checkout nor Node can help it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

SOURCE = Path(__file__).resolve().parents[1] / "src" / "tieout"
BUILT = "server/static/"


def check_files(environment: Path) -> None:
    (package,) = environment.glob("lib/*/site-packages/tieout")
    installed = _files(package)
    differing = {name for name in installed ^ _files(SOURCE) if not name.startswith(BUILT)}
    assert not differing, f"Either missing or stray: {sorted(differing)}"
    assert f"{BUILT}licenses.md" in installed, "The web app's licences are missing."
    (licences,) = package.parent.glob("tieout-*.dist-info/licenses")
    assert {Path(name).name for name in _files(licences)} == {"LICENSE", "WORDNET-LICENSE"}


def check_demo(environment: Path, demo: str) -> None:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("TIEOUT_", "PYTHON"))}
    variables["PATH"] = str(environment / "bin")
    command = ["tieout", "demo", demo, "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            address = next((found[0] for line in server.stdout if (found := re.search(r"http://\S+", line))), None)
            assert address, "The demo did not start."
            _use(address.rstrip("/"))
        finally:
            server.terminate()


def _use(address: str) -> None:
    def fetch(path: str, body: object = None) -> bytes:
        request = Request(address + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=600) as response:
            return response.read()

    assets = re.findall(r'"(/assets/[^"]+)"', fetch("/").decode())
    assert any(name.endswith(".js") for name in assets), "The page is not the web app."
    for path in [*assets, "/docs/swagger-ui-bundle.js"]:
        assert fetch(path), f"{path} is empty."
    answer = json.loads(fetch("/api/chat", {"question": "How many customers are there?"}))
    assert answer["status"] == "answered" and answer["tables"][0]["rows"][0][0] > 0, answer["text"]
    print(f"Served the page and {len(assets)} assets, and answered: {answer['text']}")


def _files(folder: Path) -> set[str]:
    found = (each for each in folder.rglob("*") if each.is_file() and "__pycache__" not in each.parts)
    return {each.relative_to(folder).as_posix() for each in found}


if __name__ == "__main__":
    environment = Path(sys.argv[1]).resolve()
    check_files(environment)
    check_demo(environment, sys.argv[2] if sys.argv[2:] else "retail")
