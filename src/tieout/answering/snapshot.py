"""What one principal's turn reads meaning from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tieout.access import Principal
from tieout.documents import Library
from tieout.semantic.config import Config
from tieout.semantic.model import Rule, SemanticModel
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Catalog

if TYPE_CHECKING:
    from tieout.parser import Parser

_TAUGHT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Meaning:
    """The parts that take time to make, shared by everyone who sees the same."""

    configured: SemanticModel
    taught: dict[str, Any]
    warehouse: Warehouse

    @cached_property
    def model(self) -> SemanticModel:
        rules = {
            rule.name: rule for rule in map(load_rule, self.taught.values()) if rule.table in self.configured.entities
        }
        return replace(self.configured, rules=rules | self.configured.rules)

    @cached_property
    def parser(self) -> "Parser":
        from tieout.parser import Parser

        return Parser(self.model, self.warehouse)


@dataclass(frozen=True)
class Snapshot:
    """Holds nothing that its principal's role hides. A change makes a new one, and running turns keep theirs."""

    catalog: Catalog
    meaning: Meaning
    library: Library
    config: Config
    """Empty for a role, since it describes the whole workspace."""
    principal: Principal
    scope: str = ""
    """The same for principals who see the same, and different once their role is edited. Empty with no role."""
    filtered: frozenset[str] = frozenset()
    """The tables of which only some rows show."""

    @property
    def warehouse(self) -> Warehouse:
        return self.meaning.warehouse

    @property
    def configured(self) -> SemanticModel:
        """Inferred, with tieout.yaml laid over it."""
        return self.meaning.configured

    @property
    def taught(self) -> dict[str, Any]:
        return self.meaning.taught

    @property
    def model(self) -> SemanticModel:
        """With the taught words as rules."""
        return self.meaning.model

    @property
    def parser(self) -> "Parser":
        return self.meaning.parser


def dump_rule(rule: Rule) -> dict[str, Any]:
    definition = {"version": _TAUGHT_VERSION, "name": rule.name, "table": rule.table, "where": rule.where}
    return definition | {"words": rule.words, "synonyms": list(rule.synonyms), "description": rule.description}


def load_rule(stored: dict[str, Any]) -> Rule:
    name, table, where, words = (stored[key] for key in ("name", "table", "where", "words"))
    return Rule(name, table, where, words, synonyms=tuple(stored["synonyms"]), description=stored["description"])
