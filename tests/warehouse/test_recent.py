from tieout import Workspace
from tieout.access import Principal
from tieout.warehouse import Warehouse

TOTAL = "SELECT sum(amount) FROM orders"


def test_a_served_result_is_reused_only_while_it_must_be_the_same(tmp_path, monkeypatch):
    (tmp_path / "orders.csv").write_text("id,amount\n1,10\n2,20\n")
    ran, run = [], Warehouse.checked_batches
    monkeypatch.setattr(Warehouse, "checked_batches", lambda *args, **more: ran.append(1) or run(*args, **more))
    with Workspace.open(tmp_path) as workspace:
        served = workspace.acting_for(Principal("ann", via="http"))
        assert [served.sql(TOTAL).rows for _ in range(3)] == [[[30]]] * 3
        assert len(ran) == 1
        assert len({served.sql("SELECT random() FROM orders").rows[0][0] for _ in range(3)}) == 3

        (tmp_path / "orders.csv").write_text("id,amount\n1,10\n2,200\n")
        assert served.sql(TOTAL).rows == [[210]]
