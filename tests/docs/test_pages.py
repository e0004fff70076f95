import re
from urllib.parse import unquote, urlsplit

import pytest

from tieout.answer import Answer, Table

from .pages import PAGES, PROJECT, anchors, links


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    def leads_somewhere(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (not link.fragment or link.fragment in anchors(target))

    assert [each for each in links(page) if not urlsplit(each).scheme and not leads_somewhere(urlsplit(each))] == []


def test_the_readme_lists_every_page():
    listed = {PROJECT / urlsplit(each).path for each in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_the_architecture_page_has_every_layer():
    page = (PROJECT / "docs" / "architecture.md").read_text(encoding="utf-8")
    parts = {each.stem for each in (PROJECT / "src" / "tieout").glob("[a-z]*") if each.suffix in ("", ".py")}
    assert parts - set(re.findall(r"`(\w+)(?:/|\.py)`", page)) == set()


def test_every_field_of_an_answer_is_documented():
    words = set(re.findall(r"\w+", (PROJECT / "docs" / "python.md").read_text(encoding="utf-8")))
    assert {*Answer.model_fields, *Table.model_fields} <= words
