"""A real Ollama with a real, very small model. `.ci/ollama` installs both."""

import os
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

from tieout import Workspace

HOME = Path(__file__).parents[2] / ".tools/ollama"


@pytest.fixture
def ollama(needs, monkeypatch, tmp_path):
    needs((HOME / "weights/model.safetensors").exists(), "Ollama (.ci/ollama)")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
    own = {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1", "OLLAMA_MODELS": str(HOME / "models"), "HOME": str(tmp_path)}
    program, quietly = HOME / "env/bin/ollama", {"env": os.environ | own, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "serve"], stdout=subprocess.DEVNULL, **quietly) as server:
        try:
            transport = httpx2.HTTPTransport(retries=9)
            with httpx2.Client(transport=transport, trust_env=False, timeout=60) as client:
                if not client.get(f"http://{host}/api/tags").json()["models"]:
                    (tmp_path / "Modelfile").write_text(f'FROM "{HOME / "weights"}"\nPARAMETER num_thread 1\n')
                    subprocess.run([program, "create", "smollm2", "-f", tmp_path / "Modelfile"], check=True, **quietly)
            monkeypatch.setenv("OLLAMA_BASE_URL", f"http://{host}")
            yield
        finally:
            server.terminate()


def test_a_real_model_answers(ollama, tmp_path, turn):
    (root := tmp_path / "workspace").mkdir()
    rows = (f"{n},{'Open' if n % 3 else 'Closed'},{10 * n}" for n in range(1, 10))
    (root / "tickets.csv").write_text("\n".join(["ticket_id,status,cost", *rows]))
    with Workspace.open(root, model="ollama:auto") as workspace:
        (status,) = workspace.model_status()
        answer, events = turn(workspace, "How many tickets are closed?", route="model")
    assert (status.model, status.tier) == ("ollama:smollm2:latest", "tiny")
    assert (answer.status, answer.route, answer.tables[0].rows) == ("answered", "model", [[3]])
    assert next(each for each in events if each.type == "tool_end").output["output_tokens"] > 0
