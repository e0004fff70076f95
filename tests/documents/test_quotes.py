import pytest

POLICY = """# Credit
## Holds
An account **60 or more** days past due, or over its [limit](limits.md), goes on hold.
Interest is 1.5% above $5,000,000.

## Write-offs
- Balances < $25 are written off
- Unpaid fees aren’t waived
"""


@pytest.fixture
def library(tmp_path, open_library):
    (tmp_path / "policy.md").write_text(POLICY, "utf-8")
    return open_library()


@pytest.mark.parametrize(
    ("quote", "section"),
    [
        ("60 or more days\n  past due", "Holds"),
        ("account **60 or more** days past due, or over its [limit](limits.md), goes", "Holds"),
        ("goes on hold. Interest is 1.5%", "Holds"),
        ("balances <$25 are written off; unpaid fees aren't", "Write-offs"),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_and_markup(library, quote, section):
    assert library.locate("policy.md", quote).header_path == ("Credit", section)


@pytest.mark.parametrize(
    "quote",
    ["0 or more days", "is 15%", "5% above", "above $5,000", "above €5,000,000", "> $25", "paid fees", "", "**"],
)
def test_a_different_figure_sign_or_word_is_not_found(library, quote):
    assert library.locate("policy.md", quote) is None


def test_a_quote_follows_the_file_without_a_refresh(library, tmp_path):
    assert library.locate("policy.md", "60 or more days")
    (tmp_path / "policy.md").write_text(POLICY.replace("60", "90"), "utf-8")
    assert library.locate("policy.md", "60 or more days") is None
    assert "90 or more days" in library.locate("policy.md", "90 or more days").snippet
    (tmp_path / "policy.md").unlink()
    assert library.locate("policy.md", "90 or more days") is None


def test_only_the_workspaces_own_documents_are_read(library, tmp_path):
    assert library.locate(f"../{tmp_path.name}/policy.md", "goes on hold") is None
    assert library.locate(str(tmp_path / "policy.md"), "goes on hold") is None


def test_a_quote_may_cross_a_page(library, tmp_path, pdf):
    pages = [("Intro.", 700)], [("Accounts go on hold", 100)], [("after sixty days.", 700)]
    (tmp_path / "terms.pdf").write_bytes(pdf(*pages))
    assert library.locate("terms.pdf", "on hold after sixty days").page == 2
