"""The steps that a plan is made of."""

from dataclasses import dataclass

from tieout.semantic.query import Query


@dataclass(frozen=True)
class RunQuery:
    query: Query


@dataclass(frozen=True)
class RunSql:
    sql: str


@dataclass(frozen=True)
class Search:
    question: str


@dataclass(frozen=True)
class CiteRule:
    """Find the passage that a rule comes from. A rule is applied only once this has succeeded."""

    rule: str


Step = RunQuery | RunSql | Search | CiteRule
