import json
import socket

import pytest

import tieout.demos
from tieout.cli import main


@pytest.fixture
def run(capsys, tmp_path):
    def run(*args, code=0):
        assert main([*args, "-w", str(tmp_path)]) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def test_keys_are_made_listed_and_revoked(run, tmp_path):
    (tmp_path / "tieout.yaml").write_text("roles: {west: {tables: [orders]}}")
    assert "Choose from: west" in run("keys", "create", "ana", "--role", "wets", code=1)
    [secret] = run("keys", "create", "ana", "--role", "west").splitlines()
    listed = run("keys", "list")
    assert "ana" in listed and "west" in listed and secret not in listed
    assert "Revoked" in run("keys", "revoke", "ana")
    assert json.loads(run("keys", "list", "--json"))["revoked_at"]


def test_the_audit_log_shows_questions_and_their_sql(run, tmp_path):
    (tmp_path / "orders.csv").write_text("amount\n1\n2\n")
    run("ask", "total amount")
    heading, sql, *_ = run("audit").splitlines()
    assert heading.endswith("owner: ask total amount [answered]") and "SUM(" in sql.upper()


def test_serve_says_why_it_will_not_start(run, monkeypatch):
    assert "tieout keys create" in run("serve", "--host", "0.0.0.0", code=1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in run("serve", "--port", str(taken.getsockname()[1]), code=1)
    monkeypatch.setenv("TIEOUT_UPLOAD_MB", "lots")
    assert "TIEOUT_UPLOAD_MB" in run("serve", code=1)


def test_a_public_demo_serves_only_what_was_generated(run, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr(tieout.demos, "generate", lambda name, into, progress: (into / "a.csv").write_text("n\n1\n"))
    monkeypatch.setattr("tieout.cli.demo.run_server", lambda *args, public, browse: served.append(public))
    monkeypatch.setattr("tieout.cli.demo._PUBLIC_LIMITS", {})
    run("demo", "--public")
    run("demo", "--public")
    (tmp_path / "payroll.csv").write_text("salary\n1\n")
    assert "only generated data" in run("demo", "--public", code=1)
    run("demo")
    assert served == [True, True, False]
