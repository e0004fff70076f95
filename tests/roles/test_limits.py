"""What a role's lines in tieout.yaml grant, and that a role which no longer fits the workspace shows nothing."""

import pytest

from tieout.access import AccessDenied, Principal
from tieout.answering.knowledge import Knowledge
from tieout.errors import DataInDoubt, QueryError, QueryRefused
from tieout.progress import unwatched
from tieout.semantic.model import Rule
from tieout.settings import load_settings
from tieout.warehouse import surveying

FILES = {
    "customers.csv": "customer_id,name,region,status\n1,Acme,West,Open\n2,Birch,East,Open\n3,Cedar,West,Shut\n",
    "invoices.csv": "invoice_id,customer_id,amount,status\n10,1,5,Open\n11,2,70,Open\n12,3,900,Paid\n13,,1,Open\n",
    "payments.csv": "payment_id,invoice_id,paid\n20,10,5\n21,11,70\n22,12,9\n23,99,4\n",
    "transfers.csv": "transfer_id,payer,payee\n30,1,3\n31,1,2\n32,1,\n33,,\n",
}
WEST = "rows: {customers: region = 'West'}"
DECLARED = """
relationships:
  - {from: invoices.customer_id, to: customers.customer_id}
  - {from: transfers.payer, to: customers.customer_id}
  - {from: transfers.payee, to: customers.customer_id}
"""
ROLE = Principal("Acme", "r")


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    opened = Knowledge(tmp_path_factory.mktemp("limits"), load_settings(), unwatched)
    yield opened
    opened.close()


@pytest.fixture
def view(knowledge):
    """The snapshot of a role with these lines. Other files may be added, or take the place of the usual ones."""

    def of(*lines, rest="", files=()):
        role = "".join(f"    {line}\n" for line in lines)
        wanted = {**FILES, **dict(files), "tieout.yaml": f"{rest}\nroles:\n  r:\n{role}"}
        for path in knowledge.root.glob("*.*"):
            if path.is_file() and (path.name not in wanted or path.read_text() != wanted[path.name]):
                path.unlink()
        for name, text in wanted.items():
            if not (knowledge.root / name).exists():
                (knowledge.root / name).write_text(text)
        return knowledge.current(ROLE)

    return of


def ids(snapshot, table):
    return sorted(row[0] for row in snapshot.warehouse.run(f"SELECT * FROM {table}").rows)


def test_a_condition_limits_the_tables_that_point_to_its_own(view):
    seen = view("tables: [customers, invoices, payments]", WEST)
    assert [ids(seen, table) for table in ("customers", "invoices", "payments")] == [[1, 3], [10, 12], [20, 22]]
    assert (seen.filtered, seen.model.entities["payments"].rows) == ({"customers", "invoices", "payments"}, 2)


def test_the_limit_reaches_through_tables_that_do_not_show(view):
    seen = view("tables: payments", WEST)
    assert (list(seen.catalog.tables), ids(seen, "payments"), seen.model.relationships) == (["payments"], [20, 22], ())


def test_a_row_shows_when_it_points_to_some_visible_row_and_no_hidden_one(view):
    assert ids(view("tables: transfers", WEST, rest=DECLARED), "transfers") == [30, 32]


def test_a_tables_own_condition_adds_to_its_parents_unless_it_stands_alone(view):
    lines = ("tables: invoices", "rows: {customers: region = 'West', invoices: amount < 100}")
    assert ids(view(*lines, rest=DECLARED), "invoices") == [10]
    assert ids(view(*lines, "standalone: invoices", rest=DECLARED), "invoices") == [10, 11, 13]


def test_tables_that_point_to_each_other_are_both_limited(view):
    files = {"teams.csv": "team_id,lead,site\n1,7,A\n2,8,B\n", "staff.csv": "staff_id,team_id\n7,1\n8,2\n9,1\n"}
    rest = "relationships: [{from: teams.lead, to: staff.staff_id}, {from: staff.team_id, to: teams.team_id}]"
    seen = view("tables: [teams, staff]", "rows: {teams: site = 'A'}", rest=rest, files=files)
    assert (ids(seen, "teams"), ids(seen, "staff")) == ([1], [7, 9])


def test_a_condition_may_use_hidden_and_derived_columns_parents_and_the_user(view, knowledge):
    rest = "tables: {invoices: {columns: {small: {sql: amount < 100}}}}"
    seen = view(
        "tables: invoices",
        "hide: invoices.amount",
        "rows: {invoices: small AND customers.name = current_user}",
        rest=rest,
    )
    others = [knowledge.current(Principal(name, "r")) for name in ("Birch", "x' OR 'a' = 'a")]
    assert [ids(each, "invoices") for each in (seen, *others)] == [[10], [11], []]
    assert seen.scope != others[0].scope


def test_people_who_see_the_same_share_a_parser_and_keep_their_names(view, knowledge):
    seen, other = view("tables: customers", WEST), knowledge.current(Principal("other", "r"))
    assert (other.parser is seen.parser, other.scope, other.principal.name) == (True, seen.scope, "other")
    assert view("tables: customers").scope != seen.scope


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["tables: custmers"], 'line 4, roles.r.tables: there is no table "custmers". Did you mean "customers"?'),
        (["tables: '*'", "hide: invoice"], 'there is no table "invoice"'),
        (["tables: '*'", "hide: invoices.amont"], 'invoices has no column "amont". Did you mean "amount"?'),
        (["tables: '*'", "columns: {invoice: [amount]}"], 'there is no table "invoice"'),
        (["tables: '*'", "rows: {custmers: region = 'West'}"], 'there is no table "custmers"'),
        (["tables: customers", "rows: {customers: area = 'West'}"], '"area", but customers has no such column'),
        (["tables: customers", "rows: {customers: region = }"], "is not valid SQL"),
        (["tables: customers", "rows: {customers: 'CAST(name AS INT) > 0'}"], "Could not convert"),
        (["tables: [customers, transfers]", WEST], "nothing limits the rows of transfers"),
        (
            ["tables: invoices", "rows: {customers: region = 'West', invoices: amount < 100}"],
            "Add {from: invoices.customer_id, to: customers.customer_id} under `relationships`",
        ),
    ],
)
def test_a_role_that_does_not_fit_shows_nothing_and_only_the_owner_hears_why(view, knowledge, lines, cause):
    with pytest.raises(AccessDenied, match=r'^The role "r" cannot be applied at the moment, so nothing is shown\.'):
        view(*lines)
    assert cause in knowledge.role_mistakes()[0]
    assert ids(knowledge.current(), "customers") == [1, 2, 3]


@pytest.mark.parametrize("line", ["rows: {customers: }", "rows:", "hide:", "row: {customers: 'false'}"])
def test_a_limit_left_unfinished_is_not_taken_for_no_limit(view, line):
    with pytest.raises(AccessDenied):
        view("tables: customers", line)


def test_an_unknown_role_and_an_empty_one_see_nothing(view, knowledge):
    assert view().catalog.tables == {}
    for name in ("other", ""):
        with pytest.raises(AccessDenied, match="There is no role"):
            knowledge.current(Principal("someone", name))


def test_the_whole_warehouse_and_library_refuse_a_role(view, knowledge):
    view("tables: '*'", "documents: '*'")
    with pytest.raises(QueryRefused):
        knowledge.warehouse.run("SELECT 1", ROLE)
    with pytest.raises(AccessDenied):
        knowledge.library.search("anything", ROLE)


@pytest.mark.parametrize("customers", [FILES["customers.csv"] + "1,Again,East,Open\n", "\0\1\2"])
def test_losing_a_relationship_or_a_file_does_not_widen_a_role(view, customers):
    with pytest.raises(AccessDenied):
        view("tables: invoices", WEST, files={"customers.csv": customers})


def test_later_files_and_columns_show_only_by_a_pattern(view, knowledge):
    later = {"wages.csv": "who,wage\nA,1\n", "transfers.csv": "transfer_id,memo\n30,x\n"}
    named = view("tables: transfers", "columns: {transfers: transfer_id}", files=later)
    assert (list(named.catalog.tables), named.warehouse.run("FROM transfers").columns) == (
        ["transfers"],
        ("transfer_id",),
    )
    assert set(view("tables: '*'", "hide: [invoices]", files=later).catalog.tables) == {
        *("customers", "payments", "transfers", "wages")
    }
    assert set(view("tables: '*'", WEST, files=later).catalog.tables) == {"customers", "invoices", "payments"}
    assert "nothing limits the rows of wages" in knowledge.role_mistakes()[-1]


def test_the_files_of_a_stack_show_only_through_it(view, knowledge):
    files = {"sales_jan.csv": "shop,total\nA,1\nB,2\n", "sales_feb.csv": "shop,total\nA,3\nB,4\n"}
    seen = view("tables: sales*", "rows: {sales: shop = 'A'}", files=files)
    assert (list(seen.catalog.tables), ids(seen, "sales")) == (["sales"], ["A", "A"])
    with pytest.raises(AccessDenied):
        view("tables: '*'", "hide: sales_jan.total", files=files)
    assert 'is stacked into "sales"' in knowledge.role_mistakes()[0]


def test_a_doubt_stops_a_query_without_quoting_a_cell(view):
    files = {"visits.csv": "who,day\nA,01/02/2024\nB,03/04/2024\n"}
    for condition, sql in [
        ("who = 'A'", "SELECT day FROM visits"),
        ("day > DATE '2024-03-15'", "SELECT who FROM visits"),
    ]:
        seen = view("tables: visits", f"rows: {{visits: {condition}}}", files=files)
        with pytest.raises(DataInDoubt, match="not certain"):
            seen.warehouse.run(sql)
        assert "03/04" not in repr(seen.catalog)


def test_a_hidden_row_cannot_make_a_query_fail(view):
    rows = """rows: {customers: "regexp_matches(lower(upper(region)), 'w.st|n.rth')"}"""
    warehouse = view("tables: customers", rows).warehouse
    sql = "SELECT count(*) FROM customers WHERE CAST(CASE WHEN name = '{}' THEN region ELSE '1' END AS INT) = 1"
    assert warehouse.run(sql.format("Birch")).rows == [(2,)]
    assert warehouse.arrays(sql.format("Birch"), max_rows=5).columns[0].values.tolist() == [2]
    with pytest.raises(QueryError, match="'West'"):
        warehouse.run(sql.format("Acme"))


def test_a_definition_goes_when_it_reads_a_hidden_column_or_only_part_of_what_it_needs(view):
    per_customer = "(SELECT count(*) FROM invoices WHERE invoices.customer_id = customers.customer_id{})"
    rest = f"""{DECLARED}
tables:
  customers:
    columns:
      bills: {{sql: "{per_customer.format("")}"}}
      open_bills: {{sql: "{per_customer.format(" AND status = 'Open'")}"}}
rules: {{busy: {{table: customers, where: open_bills > 0}}}}
"""

    def defined(*lines):
        model = view("tables: [customers, invoices]", *lines, rest=rest).model
        return [*(field.name for field in model.entities["customers"].fields.values() if field.sql), *model.rules]

    assert defined(WEST) == ["bills", "open_bills", "busy"]
    assert defined("hide: invoices.status") == ["bills"]  # customers.status must not stand in for it.
    assert defined("rows: {invoices: amount < 100}", "standalone: customers") == []


def test_a_taught_word_shows_unless_it_names_something_hidden(view, knowledge):
    view("tables: customers")
    words = {
        "ours": "name = 'Acme'",
        "theirs": "name = 'Birch'",
        "second": "customer_id = 2",
        "shut": "status = 'Shut'",
    }
    for word, where in words.items():
        knowledge.teach(Principal("owner"), Rule(word, "customers", where, word))
    seen = view("tables: customers", "hide: customers.status", WEST)
    assert (list(seen.taught), list(seen.model.rules)) == (["ours"], ["ours"])
    for word in words:
        knowledge.store.forget(word)
    assert knowledge.current(ROLE).model.rules == {}


def test_profiles_by_query_are_those_by_counting(view, monkeypatch):
    files = {
        "mixed.csv": "n,on,ok,note,none\n1,2024-01-05,true,b,\n2,2024-03-01,false,a,\n2,,true,b,\n9,2020-01-01,,z,x\n"
    }
    counted = view("tables: mixed", "rows: {mixed: n < 9}", files=files).catalog.tables["mixed"]
    monkeypatch.setattr(surveying, "_FETCHED_CELLS", 0)
    assert view("tables: mixed", "rows: {mixed: n < 8}", files=files).catalog.tables["mixed"] == counted
    assert [(column.profile.high, column.profile.common) for column in counted.columns[::3]] == [
        (2, (2, 1)),
        ("b", ("b", "a")),
    ]


def test_a_file_that_cannot_be_read_stops_a_role_only_if_the_role_limits_it(view):
    files = {"wages.xlsx": "not a workbook", "board.xlsx": "nor this"}
    seen = view("tables: [customers, wages]", files=files)
    assert (list(seen.catalog.tables), [each.file for each in seen.catalog.unreadable]) == (
        ["customers"],
        ["wages.xlsx"],
    )
    with pytest.raises(AccessDenied):
        view("tables: '*'", "hide: wages.amount", files=files)


def test_a_table_with_too_many_ways_to_a_condition_is_refused_at_once(view, knowledge):
    names = [f"t{letter}" for letter in "abcdefghi"]
    files = {f"{name}.csv": ",".join(["id", *names[:at]]) + "\n1" + ",1" * at for at, name in enumerate(names)}
    links = [f"{{from: {name}.{to}, to: {to}.id}}" for at, name in enumerate(names) for to in names[:at]]
    rest = f"relationships: [{', '.join(links)}]"
    assert ids(view("tables: tg", "rows: {ta: id = 1}", rest=rest, files=files), "tg") == [1]
    with pytest.raises(AccessDenied):
        view("tables: ti", "rows: {ta: id = 1}", rest=rest, files=files)
    assert "by over 100 steps" in knowledge.role_mistakes()[0]
