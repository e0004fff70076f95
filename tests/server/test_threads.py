import csv
import io


def titles(client, **params):
    return [thread["title"] for thread in client.get("/api/threads", params=params).json()]


def test_threads_are_listed_searched_renamed_and_deleted(user, ask):
    client = user()
    first = ask(client, "total amount by region")["thread_id"]
    second = ask(client, "how many orders")["thread_id"]
    ask(client, "only Acme Ltd", first)
    assert titles(client) == ["total amount by region", "how many orders"]
    assert titles(client, q="ACME total") == ["total amount by region"]
    client.patch(f"/api/threads/{second}", json={"title": " Cobranças "})
    assert (titles(client, q="cobrancas"), titles(client, q="%")) == (["Cobranças"], [])
    assert client.patch(f"/api/threads/{second}", json={"title": " "}).status_code == 422
    assert client.delete(f"/api/threads/{first}").status_code == 204
    assert client.get(f"/api/threads/{first}").status_code == 404
    assert (client.delete("/api/threads").json(), titles(client)) == ({"deleted": 1}, [])


def test_empty_threads_do_not_pile_up_and_each_can_be_used(user, ask):
    client = user()
    made = [client.post("/api/threads").json()["id"] for _ in range(3)]
    assert (len(set(made)), titles(client)) == (3, [""])
    assert ask(client, "how many orders", made[0])["thread_id"] == made[0]
    assert titles(client) == ["how many orders", ""]


def test_a_user_sees_only_their_own(user, ask):
    ana, admin = user(), user(admin=True)
    answer = ask(ana, "total amount by region")
    pin = ana.post("/api/pins", json={"answer_id": answer["id"]}).json()["id"]
    thread, own = f"/api/threads/{answer['thread_id']}", f"/api/answers/{answer['id']}"
    body = {
        "question": "hi",
        "thread_id": answer["thread_id"],
        "title": "x",
        "verdict": None,
        "answer_id": answer["id"],
    }
    attempts = [("GET", own + each) for each in ("", "/trace", "/export", "/records?row=0")]
    attempts += [("POST", each) for each in (f"{own}/feedback", "/api/chat", "/api/pins", f"/api/pins/{pin}/run")]
    attempts += [(method, each) for method in ("PATCH", "DELETE") for each in (thread, f"/api/pins/{pin}")]
    for method, path in [*attempts, ("GET", thread)]:
        assert (path, admin.request(method, path, json=body).status_code) == (path, 404)
    assert (admin.get("/api/pins").json(), admin.delete("/api/threads").json()) == ([], {"deleted": 0})
    assert titles(ana) == ["total amount by region"]


def test_a_verdict_is_kept_and_reaches_memory(user, ask):
    client = user()
    answer = ask(client, "average amount by customer")
    feedback, thread = f"/api/answers/{answer['id']}/feedback", f"/api/threads/{answer['thread_id']}"
    assert client.post(feedback, json={"verdict": "verified"}).json()["remembered"]
    assert client.get(thread).json()["verdicts"] == {answer["id"]: "verified"}
    assert ask(user(), "average amount by customer")["route"] == "memory"
    client.post(feedback, json={"verdict": None})
    assert client.get(thread).json()["verdicts"] == {}


def test_a_pinned_follow_up_is_run_on_the_data_as_it_is_now(shop_folder, serving, ask):
    client = serving(shop_folder)
    answer = ask(client, "only Acme Ltd", ask(client, "how many orders")["thread_id"])
    pin = client.post("/api/pins", json={"answer_id": answer["id"]}).json()
    assert client.post("/api/pins", json={"answer_id": answer["id"]}).json() == pin
    assert client.post("/api/pins", json={"answer_id": ask(client, "thanks")["id"]}).status_code == 400
    client.delete("/api/threads")
    with (shop_folder / "orders.csv").open("a") as file:
        file.write("\n9999,West,Acme Ltd,2025-01-01,1.00,1")
    runs = [client.post(f"/api/pins/{pin['id']}/run").json() for _ in range(2)]
    assert [each["tables"][0]["rows"] for each in (answer, *runs)] == [[[600]], [[601]], [[601]]]
    assert client.get(f"/api/answers/{runs[-1]['id']}/records?row=0").json()["count"] == 601
    assert titles(client) == []
    assert client.patch(f"/api/pins/{pin['id']}", json={"title": "Acme"}).json()["title"] == "Acme"
    client.delete(f"/api/pins/{pin['id']}")
    assert client.get("/api/pins").json() == []


def test_an_export_passes_the_row_cap(user, ask):
    client = user()
    answer = ask(client, "list the orders")
    response = client.get(f"/api/answers/{answer['id']}/export")
    assert response.headers["content-disposition"] == 'attachment; filename="list_the_orders.csv"'
    heading, *rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig")))
    assert (heading, len(answer["tables"][0]["rows"]), len(rows)) == (answer["tables"][0]["columns"], 1000, 1800)
    assert client.get(f"/api/answers/{answer['id']}/export?table=9").status_code == 404
