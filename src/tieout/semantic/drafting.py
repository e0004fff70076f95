"""Draft rules from sentences of policy that hold thresholds. A person accepts a draft; nothing applies one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from tieout.answer import Citation
from tieout.documents import split_sentences
from tieout.errors import QueryError
from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.text import identifier
from tieout.semantic.config import render_rule
from tieout.semantic.model import Entity, Field, Rule, SemanticModel
from tieout.semantic.naming import singular, split_name
from tieout.semantic.query import Aggregate, Meets, Query
from tieout.warehouse import Warehouse

_BEFORE = {
    "<=": "no more than|not more than|at most|up to|a maximum of|not exceeding|less than or equal to",
    ">=": "no less than|not less than|no fewer than|at least|a minimum of|greater than or equal to",
    ">": "more than|greater than|higher than|longer than|older than|larger than"
    "|in excess of|exceeds?|exceeding|over|above|beyond",
    "<": "less than|fewer than|lower than|smaller than|under|below",
}
_AFTER = {
    ">=": r"(?:or|and) (?:more|greater|higher|longer|older|over|above)|\+",
    "<=": "(?:or|and) (?:less|fewer|lower|under|below)",
}
_SPELLED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_THRESHOLD = re.compile(
    rf"(?:\b(?P<before>{'|'.join(_BEFORE.values())}) (?:the equivalent of )?)?"
    r"(?<![\w.,/-])(?P<sign>[$€£¥₹]|(?-i:USD|EUR|GBP) ?)?(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
    rf"|(?:{'|'.join(_SPELLED)})\b)"
    r"(?P<scale>[km]\b| thousand| million)?"
    rf"(?P<early> ?(?:{'|'.join(_AFTER.values())}))?"
    r"(?P<unit> ?%| percent\b| (?:calendar |business |working )?(?!or\b|and\b)[a-z]+)?"
    rf"(?P<after>(?: \w+){{0,2}}? (?:{'|'.join(_AFTER.values())})\b(?! than))?",
    re.IGNORECASE,
)
_SCALES = {"k": 1_000, "thousand": 1_000, "m": 1_000_000, "million": 1_000_000}
_CURRENCY_WORDS = frozenset({"usd", "eur", "gbp", "dollar", "euro", "pound"})
_TIME_WORDS = frozenset({"minute", "hour", "day", "week", "month", "year"})
_FILLER = frozenset({"of", "to", "the", "in", "per", "at", "number", "count", "total", "amount", "value"})
_SAME = {"overdue": "late", "past": "late", "delinquent": "late", "due": "late", "arrears": "late"}
_NEAR_WORDS = 6


@dataclass(frozen=True)
class RuleDraft:
    rule: Rule
    citation: Citation
    matches: int
    """How many rows of the rule's table meet it today."""

    @property
    def yaml(self) -> str:
        """The entry to paste under `rules:` in tieout.yaml."""
        return render_rule(self.rule)


@dataclass(frozen=True)
class _Threshold:
    operator: str
    value: Decimal
    unit: str
    """Money, a percent sign, or the word that follows the number."""
    near: frozenset[str]
    beside: frozenset[str]
    """The words that touch it."""
    start: int
    end: int


@dataclass(frozen=True)
class _Fit:
    threshold: _Threshold
    field: Field
    score: float


def draft_rules(passages: Iterable[Citation], model: SemanticModel, warehouse: Warehouse) -> list[RuleDraft]:
    drafts: dict[str, RuleDraft] = {}
    seen = [_terms(rule.quote) for rule in model.rules.values() if rule.quote]
    for passage in passages:
        for sentence in (each for line in passage.snippet.splitlines() for each in split_sentences(line)):
            thresholds, terms = list(_thresholds(sentence)), _terms(sentence)
            if not thresholds or any(terms <= each or each <= terms for each in seen):
                continue
            if best := _best_filter(sentence, thresholds, _terms(" ".join(passage.header_path)), model):
                name = _free_name(passage, {*model.rules, *drafts})
                quote = re.sub(r"^(?:[-*•]|\d+\.) ", "", sentence)
                rule = Rule(name, *best, words=name.replace("_", " "), source=passage.source, quote=quote)
                if (matches := _count(rule, model, warehouse)) is not None:
                    drafts[name] = RuleDraft(rule, passage, matches)
                    seen.append(terms)
    return list(drafts.values())


def _thresholds(sentence: str) -> Iterator[_Threshold]:
    for found in _THRESHOLD.finditer(sentence):
        after = (found["early"] or found["after"] or "").strip()
        operators = [sign for sign, words in _BEFORE.items() if re.fullmatch(words, found["before"] or "", re.I)]
        operators += [sign for sign, words in _AFTER.items() if re.search(words, after, re.I)]
        if not operators:
            continue
        unit = singular((found["unit"] or "").strip().lower().rpartition(" ")[2])
        unit = "money" if found["sign"] or unit in _CURRENCY_WORDS else "%" if unit == "percent" else unit
        number = found["number"].lower().replace(",", "")
        value = Decimal(_SPELLED.index(number) + 1 if number in _SPELLED else number)
        value *= _SCALES.get((found["scale"] or "").strip().lower(), 1)
        before, behind = sentence[: found.start()].split(), sentence[found.end() :].split()
        near = _terms(" ".join([*before[-_NEAR_WORDS:], found[0], *behind[: _NEAR_WORDS // 2]]))
        beside = _terms(" ".join([*before[-2:], found[0], *behind[:1]]))
        yield _Threshold(operators[0], value, unit, near, beside, found.start(), found.end())


def _best_filter(
    sentence: str, thresholds: list[_Threshold], heading: frozenset[str], model: SemanticModel
) -> tuple[str, str] | None:
    """The table that fits the sentence best, and the filter on it."""
    options = []
    for entity in model.entities.values():
        names = _terms(" ".join([entity.words, *entity.synonyms]))
        named = 1.0 if names & _terms(sentence) else 0.3 if names & heading else 0.0
        if fits := [fit for each in thresholds if (fit := _best_field(each, entity, named))]:
            options.append((sum(fit.score for fit in fits) + named, entity.name, _joined(fits, sentence)))
    return max(options, key=lambda option: option[0])[1:] if options else None


def _best_field(threshold: _Threshold, entity: Entity, table_named: float) -> _Fit | None:
    fits = (_Fit(threshold, field, _fit(threshold, field, entity, table_named)) for field in entity.fields.values())
    return max((fit for fit in fits if fit.score > 0), key=lambda fit: fit.score, default=None)


def _joined(fits: list[_Fit], sentence: str) -> str:
    where = _condition(fits[0].threshold, fits[0].field)
    for earlier, fit in pairwise(fits):
        either = re.search(r"\bor\b", sentence[earlier.threshold.end : fit.threshold.start], re.IGNORECASE)
        where += f" {'OR' if either else 'AND'} {_condition(fit.threshold, fit.field)}"
    return where


def _fit(threshold: _Threshold, field: Field, entity: Entity, table_named: float) -> float:
    """Above 0 when the threshold could be about the field: its unit agrees, and the words beside it name the field."""
    if field.kind not in ("integer", "decimal") or field.role in ("key", "flag"):
        return 0
    terms, unit = _terms(field.words), singular(field.unit or "")
    kind = "money" if unit == "money" or (unit and unit != "%" and not unit.islower()) else unit
    if threshold.unit in ("money", "%") and kind not in (threshold.unit, ""):
        return 0
    if threshold.unit in _TIME_WORDS and threshold.unit not in (kind, *terms):
        return 0
    if kind in ("money", "%") and threshold.unit != kind and threshold.unit in terms | _TIME_WORDS:
        return 0
    usual = 0.4 * table_named if threshold.unit == "money" and field.name == entity.measure else 0
    return max(_naming(words, threshold, entity) for words in (field.words, *field.synonyms)) + usual


def _naming(words: str, threshold: _Threshold, entity: Entity) -> float:
    own = _terms(words) - _TIME_WORDS - _terms(entity.words)
    found = own & threshold.near
    # The "credit" of "credit manager" does not name the credit limit.
    if found != own and not found & (threshold.beside | _terms(words.rpartition(" ")[2])):
        return 0
    return len(found) ** 2 / len(own) if own and 2 * len(found) >= len(own) else 0


def _condition(threshold: _Threshold, field: Field) -> str:
    value = threshold.value / 100 if threshold.unit == field.unit == "%" else threshold.value
    return f"{identifier(field.name)} {threshold.operator} {value.normalize():f}"


def _terms(text: str) -> frozenset[str]:
    return frozenset(_SAME.get(word, word) for word in map(singular, split_name(text))) - _FILLER


def _free_name(passage: Citation, taken: set[str]) -> str:
    heading = passage.header_path[-1] if passage.header_path else passage.source.rpartition("/")[2].partition(".")[0]
    stem = "_".join([word for word in split_name(heading) if not word.isdigit()][:4]) or "rule"
    names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _count(rule: Rule, model: SemanticModel, warehouse: Warehouse) -> int | None:
    query = Query(rule.table, (Aggregate("count", rule.table),), where=Meets(rule.name))
    try:
        return int(warehouse.run(compile_query(query, replace(model, rules={rule.name: rule}))).rows[0][0])
    except QueryError:
        return None
