from tieout import Workspace

FILES = {
    "customers.csv": "customer_id,name\n1,Ada\n2,Bo\n",
    "orders.csv": "customer_id,amount\n1,10\n1,10\n2,5\n9,1\n9,2\nTotal,28\n",
    "visits.csv": "visit_id,day\n1,03/04/2024\n2,07/11/2024\n3,09/02/2024\n",
    "broken.parquet": "not parquet",
    "scan.pdf": "not a pdf",
    "tieout.yaml": """
tables: {broken: {words: fragment}}
relationships: [{from: orders.customer_id, to: customers.customer_id}]
metrics:
  fine: {table: orders, sql: sum(amount)}
  wrong: {table: orders, sql: sum(amont)}
""",
}


def test_check_reports_how_files_were_read_and_what_is_wrong(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    with Workspace.open(tmp_path) as workspace:
        report = workspace.check()
    orders = next(table for table in report.tables if table.name == "orders")
    assert (orders.rows, sum(orders.set_aside.values()), orders.duplicate_rows) == (5, 1, 1)
    assert not report.ok
    expected = [
        ("error", "broken.parquet"),
        ("error", "visits.csv"),
        ("error", "scan.pdf"),
        ("error", "line 6, metrics.wrong"),
        ("warning", "1 duplicate row"),
        ("warning", "no match in customers on 2 of 5 rows, such as 9"),
    ]
    for problem, (severity, words) in zip(report.problems, expected, strict=True):
        assert problem.severity == severity
        assert words in problem.message


def test_check_still_reports_files_when_tieout_yaml_is_wrong(tmp_path):
    (tmp_path / "customers.csv").write_text(FILES["customers.csv"])
    (tmp_path / "tieout.yaml").write_text("tabels: {}\nas_of: soon\n")
    with Workspace.open(tmp_path) as workspace:
        report = workspace.check()
    assert [table.rows for table in report.tables] == [2]
    assert [problem.severity for problem in report.problems] == ["error", "error"]
