import pytest


def column(heading, values):
    return f"{heading},n\n" + "".join(f"{value},1\n" for value in values)


@pytest.mark.parametrize(
    ("heading", "values", "kept"),
    [
        ("customer", ["ACME LTD", "Acme Ltd", "acme ltd ", "Bolt"], ["Acme Ltd", "Bolt"]),
        ("customer", ["ACME", "ACME", "Acme", "Bolt"], ["Acme", "Bolt"]),
        ("status", ["paid", "paid", "Paid"], ["paid"]),
        ("state", ["NY", "NY", "ny"], ["NY"]),
        ("active", ["Y", "Y", "y", "N"], ["N", "Y"]),
        ("email", ["jo1@x.com", "jo1@x.com", "Jo1@X.com"], ["jo1@x.com"]),
        ("customer id", ["abc", "ABC"], ["ABC", "abc"]),
        ("video", ["aB3x", "Ab3X"], ["Ab3X", "aB3x"]),
        ("unit", ["mW", "MW"], ["MW", "mW"]),
        ("speed", ["Mbps", "MBps"], ["MBps", "Mbps"]),
        ("plan", ["10 Mb", "10 MB"], ["10 MB", "10 Mb"]),
        ("size", ["Mb", "MB", "byte", "BYTE", "bit", "BIT"], ["BIT", "BYTE", "MB", "Mb", "bit", "byte"]),
        ("grade", ["a", "A", "B"], ["A", "B", "a"]),
    ],
)
def test_casings_are_one_value_except_where_case_matters(folder, heading, values, kept):
    table = folder.table(column(heading, values))
    assert sorted({value for value, _ in folder.rows()}) == kept
    assert (table.rows, table.columns[0].profile.distinct) == (len(values), len(kept))


def test_the_owner_is_told_what_was_merged_and_an_answer_quotes_no_cells(folder):
    table = folder.table(column("customer", ["Acme", "ACME"]))
    assert table.merges() == ['On "customer" of t: Read "ACME" as "Acme".']
    [note] = folder.warehouse.run("SELECT customer FROM t").notes
    assert "letter case" in note
    assert "Acme" not in note


def test_case_can_be_kept(folder):
    assert folder.table(column("customer", ["Acme", "ACME"]), letter_case="keep").columns[0].profile.distinct == 2


def test_the_files_of_a_stack_agree_on_a_spelling(folder):
    folder.load({"s_1.csv": column("customer", ["Acme"]), "s_2.csv": column("customer", ["ACME"])})
    assert folder.rows("SELECT DISTINCT customer FROM s") == [("Acme",)]
