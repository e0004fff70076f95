"""The questions in cases/. Each may have `before`, the earlier questions of its thread, and has one of:

same_rows_as: SQL whose rows the answer must hold, in order if the SQL takes a top N
declined: words that the decline must contain
"""

from pathlib import Path

import pytest
import yaml

CASES = [
    pytest.param(file.stem, case, id=f"{file.stem}: {' / '.join([*case.get('before', []), case['question']])}")
    for file in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in yaml.safe_load(file.read_text("utf-8"))
]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_case(businesses, name, case):
    business = businesses[name]
    answer = business.ask(*case.get("before", []), case["question"])
    if "declined" in case:
        assert (answer.status, answer.tables) == ("declined", []), answer.text
        assert [word for word in case["declined"] if word.casefold() not in answer.text.casefold()] == [], answer.text
    else:
        business.check(answer, case["same_rows_as"])
