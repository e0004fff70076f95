import pytest

from tieout.linking.asides import without_asides
from tieout.linking.meanings import Text
from tieout.linking.tokens import tokenize


@pytest.mark.parametrize(
    "question",
    [
        "For audit purposes, count the trips",
        "To support route planning, count the trips",
        "count the trips, so that we may prioritise",
        "I would be grateful if you count the trips",
    ],
)
def test_reasons_and_courtesies_are_dropped(question):
    assert without_asides(question, tokenize(question), []).strip() == "count the trips"


def test_an_aside_that_holds_a_stored_value_stays():
    question = "For business purposes, count the trips"
    value = Text("Business", start=1, end=2, features={"value:whole": 1.0})
    assert without_asides(question, tokenize(question), [value]) == question
