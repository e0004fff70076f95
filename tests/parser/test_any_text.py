"""No text makes the parser raise anything but a TieoutError, or keeps it busy."""

import time
from contextlib import suppress
from functools import cache
from random import Random

import pytest

from tieout.errors import TieoutError
from tieout.parser import Parser
from tieout.parser.outcome import Outcome, Understood
from tieout.semantic.compiler import compile_query
from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.warehouse import Warehouse

from .businesses import BUSINESSES
from .random_text import ODD, any_characters, schema_words, word_salad

MAX_CPU_S = 1
OPENINGS = {
    "lender": ["Total loan amount by gender", "Coins on hand by month", "How many loans defaulted?"],
    "wholesaler": ["Revenue by region in 2023", "Which products are discontinued?", "How many invoices are disputed?"],
    "helpdesk": ["Average salary by job title", "Top 5 employees by salary", "How many tickets were escalated?"],
    "collections": ["How much is overdue?", "Show me the aging", "Cash collected by month"],
    "books": ["Net income by department", "What is the latest balance?", "Variance % by site"],
    "cards": ["Fraud rate by channel", "How many members do we have at the moment?", "Dispute win rate"],
    "software": ["Win rate by owner", "What is our MRR?", "How much do we owe?"],
}


class Subject:
    def __init__(self, warehouse, openings):
        warehouse.refresh()
        self.model = infer(warehouse)
        self.parser = Parser(self.model, warehouse)
        self.run = cache(lambda query: warehouse.run(compile_query(query, self.model)))
        self.earlier = [self.parser.parse(each, previous=None, run=self.run).query for each in openings]
        # The embedding model loads at the first unknown word, which is not the parser's time.
        self.parser.parse("total remuneration by whereabouts", previous=None, run=self.run)

    def survives(self, text, previous=None):
        started = time.thread_time()
        with suppress(TieoutError):
            outcome = self.parser.parse(text, previous=previous, run=self.run)
            assert isinstance(outcome, Outcome), text
            if isinstance(outcome, Understood):
                assert 0 <= outcome.confidence <= 1, text
        assert time.thread_time() - started < MAX_CPU_S, text


@pytest.fixture(scope="module", params=BUSINESSES)
def subject(request, businesses):
    warehouse = Warehouse(businesses[request.param].workspace.root, Settings())
    yield Subject(warehouse, OPENINGS[request.param])
    warehouse.close()


def test_odd_text_alone_and_where_a_value_would_go(subject):
    entity = max(subject.model.entities.values(), key=lambda entity: entity.rows)
    amount = next(field.words for field in entity.fields.values() if field.role == "measure")
    for text in ODD:
        subject.survives(text)
        subject.survives(text, subject.earlier[0])
        subject.survives(f"top {text} {entity.words}s with {amount} over {text}")


def test_any_characters(subject):
    random = Random(1)
    for _ in range(50):
        subject.survives(any_characters(random), random.choice([None, *subject.earlier]))


def test_known_words_in_any_order(subject):
    random, names = Random(2), schema_words(subject.model)
    for _ in range(60):
        subject.survives(word_salad(random, names), random.choice([None, random.choice(subject.earlier)]))
