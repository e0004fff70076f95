import re
import signal

import httpx2


def client_of(process):
    return httpx2.Client(base_url=re.search(r"http://\S+", process.stdout.readline())[0], timeout=120, trust_env=False)


def test_two_servers_share_one_postgresql_store(tmp_path, postgresql, postgresql_url, launched, ask, monkeypatch):
    monkeypatch.setenv("TIEOUT_STATE_URL", postgresql_url)
    monkeypatch.setenv("TIEOUT_API_KEY", "shared")
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "sales.csv").write_text("region,amount\nNorth,5\nSouth,7\nNorth,1\n")
    with launched(tmp_path / "a") as a, launched(tmp_path / "b") as b, client_of(a) as one, client_of(b) as other:
        cookie = one.post("/auth/session", json={"key": "shared"}, headers={"Host": "localhost"}).headers["set-cookie"]
        for client in (one, other):  # As they are behind one load balancer.
            client.headers.update({"Host": "localhost", "Cookie": cookie.partition(";")[0]})
        thread = ask(one, "total amount")["thread_id"]
        assert ask(other, "only North", thread)["tables"][0]["rows"] == [[6]]
        assert ask(one, "what about South", thread)["tables"][0]["rows"] == [[7]]
        a.kill()
        assert len(other.get(f"/api/threads/{thread}").json()["answers"]) == 3

        postgresql.stop()
        try:
            assert other.get("/api/threads").status_code == other.get("/api/health").status_code == 503
        finally:
            postgresql.start()
        assert len(other.get("/api/threads").json()) == 1
        b.send_signal(signal.SIGINT)
        assert b.wait(60) == 0


def test_an_acknowledged_answer_survives_kill_9(tmp_path, launched, serving, ask):
    (tmp_path / "sales.csv").write_text("region,amount\nNorth,5\nSouth,7\n")
    with launched(tmp_path) as process, client_of(process) as client:
        answer = ask(client, "total amount")
        process.kill()
    assert serving(tmp_path).get(f"/api/threads/{answer['thread_id']}").json()["answers"] == [answer]
