import re
from pathlib import Path

import pytest

from tieout.answer import Answer, Table

PROJECT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_field_of_an_answer_is_documented():
    words = set(re.findall(r"\w+", (PROJECT / "docs" / "python.md").read_text(encoding="utf-8")))
    assert {*Answer.model_fields, *Table.model_fields} <= words
