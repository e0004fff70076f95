import pytest

from tieout import Workspace

CONTRACTS = """contract_id,start_date,end_date,fee
1,2023-01-01,2023-01-11,100
2,2023-02-01,9999-12-31,200
3,2024-03-01,2024-03-31,400
4,2024-04-01,9999-12-31,800
5,2024-05-01,9999-12-31,1600
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contracts")
    (folder / "contracts.csv").write_text(CONTRACTS)
    with Workspace.open(folder) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("How many active contracts are there?", 3),
        ("How many contracts have ended?", 2),
        ("How many contracts ended after 2023?", 1),
        ("Average days from start to end", 20),
        ("What is the latest end date?", "2024-03-31"),
    ],
)
def test_a_far_off_date_is_no_date(workspace, question, figure):
    answer = workspace.ask(question)
    assert answer.tables[0].rows == [[figure]]
    assert "9999 is read as no date" in answer.reading
