import pytest

from tieout.documents.readers import limits


def outline(passages):
    return [(passage.header_path, passage.text) for passage in passages]


def test_markdown_keeps_headings_and_lists_and_loses_markup(read):
    passages, _ = read(
        "a.md",
        "---\ntitle: Draft\n---\n# Policy\n## Holds\nSee [the **rules**](https://example.org), ~~90~~ 60 days.\n\n"
        "Hold when:\n\n3. late\n4. over the limit\n\n"
        "```\n# not a heading\n```\nPlans\n-----\nAsk first.<!-- todo -->\n",
    )
    assert outline(passages) == [
        (("Policy", "Holds"), "See the rules, 60 days.\nHold when:\n3. late\n4. over the limit\n# not a heading"),
        (("Policy", "Plans"), "Ask first."),
    ]


def test_every_part_of_a_long_table_is_matched_with_its_headers(read):
    rows = "".join(f"| Tier {n} | {n} days |\n" for n in range(200))
    passages, _ = read("a.md", f"# Terms\n| Tier | Time to pay |\n|---|---|\n{rows}")
    assert passages[-1].text.endswith("Tier 199 | 199 days")
    assert passages[-1].wording.endswith("Tier: Tier 199; Time to pay: 199 days")


def test_every_part_of_a_long_list_is_matched_with_its_lead_in(read):
    passages, _ = read("a.md", "We never reimburse:\n" + "".join(f"- item {n}\n" for n in range(200)))
    assert len(passages) > 2
    assert all(passage.wording.startswith("We never reimburse:") for passage in passages)


def test_html_loses_its_furniture_and_repeats_merged_cells(read):
    passages, _ = read(
        "a.html",
        "<title>T</title><nav>Home</nav><script>x()</script><h1>Fees &amp; terms</h1>"
        "<p>Pay in 30<sup>1</sup> da<i>ys</i>"
        "<table><tr><th>Region<th>Tier<th>Days<tr><td rowspan=2>North<td>Gold<td>60<tr><td>Basic<td>30</table>",
    )
    assert outline(passages) == [
        (("Fees & terms",), "Pay in 30 1 days\nRegion | Tier | Days\nNorth | Gold | 60\nBasic | 30")
    ]
    assert passages[0].wording.endswith("Region: North; Tier: Basic; Days: 30")


def test_plain_text_is_unwrapped_and_its_headings_and_tables_found(read):
    passages, _ = read(
        "a.txt",
        "Credit\n======\n\nHOLDS\nAn account is held\nafter 60 days.  No exceptions:\n* one\n* two\n\n"
        "Tier    Days\n----    ----\nGold    60\n",
    )
    text = "HOLDS\nAn account is held after 60 days. No exceptions:\n* one\n* two\nTier | Days\nGold | 60"
    assert outline(passages) == [(("Credit", "HOLDS"), text)]
    assert passages[0].wording.endswith("Tier: Gold; Days: 60")


def test_a_short_line_over_a_long_one_is_a_heading_in_plain_text(read):
    passages, _ = read("a.txt", "Terms\n~~~~~\nCredit holds\nAn account is held after sixty days without payment.")
    assert passages[0].header_path == ("Terms", "Credit holds")


def test_unclosed_font_tags_are_harmless(read):
    passages, problem = read("a.html", "<font>word " * 3_000)
    assert (sum(passage.text.count("word") for passage in passages), problem) == (3_000, "")


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_makes_no_difference(read, name, encoding):
    text = "The café’s limit is £5,000 – or €6,000 for “key” accounts, after a manager’s approval."
    passages, _ = read(name, f"{text}\r\n".encode(encoding))
    assert outline(passages) == [((), text)]


def test_control_characters_never_reach_a_snippet(read):
    passages, _ = read("a.html", "<p>Pay &#27;[31mnow, with&shy;out delay.")
    assert passages[0].text == "Pay [31mnow, without delay."


def test_a_heading_with_nothing_under_it_is_still_text(read):
    passages, _ = read("a.md", "## Never pay in cash\n## Cards\nUse them.")
    assert [passage.text for passage in passages] == ["Never pay in cash", "Use them."]


def test_word_keeps_headings_tables_and_only_current_text(read, docx):
    def paragraph(text, style=""):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    def row(*cells):
        return "<w:tr>" + "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells) + "</w:tr>"

    tracked = (
        "<w:p><w:del><w:r><w:delText>Old.</w:delText></w:r></w:del><w:ins><w:r><w:t>New.</w:t></w:r></w:ins></w:p>"
    )
    table = f"<w:tbl>{row('Role', 'Limit')}{row('Clerk', '$500')}</w:tbl>"
    passages, _ = read("a.docx", docx(paragraph("Cards", "Heading1") + tracked + table))
    assert outline(passages) == [(("Cards",), "New.\nRole | Limit\nClerk | $500")]
    assert passages[0].wording.endswith("Role: Clerk; Limit: $500")


def test_pdf_keeps_pages_headings_clauses_and_tables(read, pdf):
    first = [
        ("Supply Terms", 720, 72, 18),
        ("1. Payment. The customer pays each invoice within thirty days of the in-", 690),
        ("voice date, in full.", 678),
        ("2. Late Fees. Interest is 2% a month.", 666),
        ("Acme - Page 1 of 2", 40),
    ]
    second = [("Discounts", 720, 72, 10, "B"), ("Tier", 700), ("Rate", 700, 200), ("Gold", 688), ("5%", 688, 200)]
    passages, problem = read("a.pdf", pdf(first, [*second, ("Acme - Page 2 of 2", 40)]))
    assert not problem
    assert [(passage.page, passage.header_path[-1], passage.text) for passage in passages] == [
        (
            1,
            "1. Payment",
            "1. Payment. The customer pays each invoice within thirty days of the invoice date, in full.",
        ),
        (1, "2. Late Fees", "2. Late Fees. Interest is 2% a month."),
        (2, "Discounts", "Discounts\nTier | Rate\nGold | 5%"),
    ]
    assert passages[0].header_path[0] == "Supply Terms"
    assert passages[-1].wording.endswith("Tier: Gold; Rate: 5%")


def test_pdf_pages_that_look_alike_lose_no_content(read, pdf):
    pages = [[("Keep all receipts.", 700), (f"The limit for grade {n} is {n}", 680)] for n in range(1, 5)]
    text = " ".join(passage.text for passage in read("a.pdf", pdf(*pages))[0])
    assert "Keep all receipts." in text
    assert all(f"The limit for grade {n} is {n}" in text for n in range(1, 5))


def test_pdf_contents_are_dropped_but_a_dotted_price_list_is_not(read, pdf):
    def dotted(name, numbers):
        return [(f"{name} {'abcdefghij'[at]} ........ {n}", 700 - 12 * at) for at, n in enumerate(numbers)]

    pages = dotted("Part", [1, 1, 2, 2, 2, 2, 2, 2]), dotted("Fee", [10, 10, 20, 30, 40, 50, 60, 70])
    text = " ".join(passage.text for passage in read("a.pdf", pdf(*pages))[0])
    assert ("Part" in text, text.count("Fee")) == (False, 8)


def test_scanned_pages_are_named_and_the_rest_is_read(read, pdf):
    passages, problem = read("a.pdf", pdf([("Pay on time.", 700)], None))
    assert [passage.text for passage in passages] == ["Pay on time."]
    assert problem.endswith("not searched: 2")


def test_unreadable_files_give_their_cause(read, pdf):
    files = {
        "scan.pdf": (pdf(None, None), "is a scan"),
        "locked.pdf": (pdf([("Secret", 700)], encrypted=True), "is encrypted"),
        "broken.pdf": (b"%PDF-1.4 and no more", "is damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        "broken.docx": (b"PK", "is damaged"),
        "binary.txt": (bytes(range(256)) * 8, "does not hold text"),
    }
    for name, (content, cause) in files.items():
        passages, problem = read(name, content)
        assert (passages, problem[: len(cause)]) == ([], cause)


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html"])
def test_an_empty_file_is_no_problem(read, name):
    assert read(name, "") == ([], "")


def test_size_limits_count_unpacked_text_but_not_pictures(read, docx, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_MB", 1)
    assert read("a.docx", docx(" " * 2_000_000))[1].startswith("unpacks to over the limit of 1 MB")
    assert read("a.md", " " * 2_000_000)[1].startswith("is over the limit of 1 MB")
    assert read("b.docx", docx("", **{"word/media/photo.png": bytes(2_000_000)}))[1] == ""
