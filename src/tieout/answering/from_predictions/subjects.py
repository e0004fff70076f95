"""Which stored rows a question is about. The parser reads the conditions, so they mean what they always do."""

from dataclasses import dataclass, replace

from tieout.answering.from_predictions.manner import Manner
from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.linking.meanings import Number, Stored, Term, Text
from tieout.linking.tokens import question_words, spelled
from tieout.parser import Parser
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.semantic import query as q
from tieout.semantic.kinds import is_grouped
from tieout.semantic.model import Entity, SemanticModel
from tieout.semantic.naming import plural
from tieout.semantic.reading import read_aloud
from tieout.steps.executor import Executor

_NARROWING = frozenset(
    {"over", "under", "between", "other", "others", "still", "up", "down", "off", "out", "those", "these", "them"}
)
_ASKING = frozenset(
    {"show", "list", "give", "tell", "get", "see", "need", "want", "know", "find", "each", "every", "level"}
)


@dataclass(frozen=True)
class Subject:
    rows: q.Filter | None = None
    by: tuple[q.Column, ...] = ()
    single: bool = False
    """One thing is asked for, as in "the riskiest order"."""
    assumptions: tuple[str, ...] = ()


class Subjects:
    def __init__(self, entity: Entity, parser: Parser, executor: Executor) -> None:
        self._entity, self._parser, self._executor = entity, parser, executor
        self._model: SemanticModel = executor.model
        self._parents = {
            link.to_table: link.columns[0]
            for link in self._model.relationships
            if link.table == entity.name and len(link.columns) == 1 and link.to_table != entity.name
        }

    def are_stored(self, words: Words, manner: Manner) -> bool:
        """Rather than described: rows are ranked, named in the plural, or picked out by a key."""
        if manner.ranked or manner.total or manner.bound or self.identifies(words):
            return True
        left = [words.at(at) for at in words.left()]
        if phrases("cases", "indefinite") & set(left[: max(3, self._first_noun(words))]) or {":", "="} & set(left):
            return False
        numbers = {link.end for link in words.links(Number)}
        many = any(
            link.plural and link.start not in numbers for link in words.tables(self._entity.name, *self._parents)
        )
        return (
            many
            or bool({"which", "who", "each", "every", "all", "everyone", "any"} & set(left[:3]))
            or not self.content(words)
        )

    def identifies(self, words: Words) -> bool:
        if any(self._is_identity(link.column) and "value:whole" in link.features for link in words.values()):
            return True
        keys = [link for link in words.links(Term) if link.field and link.field.role == "key"]
        nouns = {link.end for link in (*words.tables(), *keys) if not link.plural}
        codes = [link for link in words.links(Text) if "-" not in link.text or link.text[0].isalpha()]
        numbers = [link for link in words.links(Number) if link.unit is None and words.at(link.end) != "-"]
        named = any(
            words.skip(link.start - 1, -1, {"#", "no", "number", "id"}) + 1 in nouns for link in (*codes, *numbers)
        )
        return named and not {"a", "an"} & {words.at(at) for at in words.left()[:4]}

    def read(self, words: Words, manner: Manner) -> Subject:
        own = words.tables(self._entity.name)
        by, single = self._grouping(words), manner.ranked and bool(own) and not any(link.plural for link in own)
        content = self.content(words)
        if not content:
            return Subject(None, by, single)
        for link in words.values():
            if (
                self._is_identity(link.column)
                and "value:whole" in link.features
                and content <= {*Span.of(link).positions}
            ):
                if link.table == self._entity.name or not any(
                    each.table == self._entity.name and Span.of(each) == Span.of(link) for each in words.values()
                ):
                    if link.table in (self._entity.name, *self._parents) and self._is_only_meaning(link, words):
                        test = (
                            q.OneOf(link.column, link.values)
                            if link.values[1:]
                            else q.Compare("=", link.column, q.Value(link.values[0]))
                        )
                        return Subject(test, by, single)
        rows, assumptions = self.parsed(self._question(words, content, bool(own)), None)
        if rows is None:
            raise Unread(f'I could not read "{spelled([words.tokens[at] for at in sorted(content)])}" as a condition.')
        return Subject(rows, by, single, assumptions)

    def parsed(self, question: str, previous: q.Query | None) -> tuple[q.Filter | None, tuple[str, ...]]:
        outcome = self._parser.parse(question, previous=previous, run=self._executor.fetch)
        readings = outcome.choices if isinstance(outcome, Ambiguous) else (outcome,)
        understood = [each for each in readings if isinstance(each, Understood)]
        if not understood:
            raise Unread(
                outcome.reason if isinstance(outcome, NotUnderstood) else "I could not tell which rows you mean."
            )
        if len({self._rows_of(each.query) for each in understood}) > 1 or (
            isinstance(outcome, Ambiguous) and len(understood) == 1
        ):
            options = " Or: ".join(
                read_aloud(replace(each.query, select=each.query.select[:1]), self._model) for each in understood
            )
            raise Unread(f"I am not sure which rows you mean. Perhaps: {options} Please say it more exactly.")
        return self._rows_of(understood[0].query), understood[0].assumptions

    def _rows_of(self, query: q.Query) -> q.Filter | None:
        entity = self._model.entities[query.table]
        is_plain = not (is_grouped(query) or query.having or query.order or query.limit or query.through)
        if is_plain:
            return query.where
        if len(entity.key) != 1 or not (query.limit or query.having) or (is_grouped(query) and not query.group_by):
            raise Unread(f"I can score rows that meet conditions, but I read that as: {read_aloud(query, self._model)}")
        key = q.Column(entity.name, entity.key[0])
        if is_grouped(query) and key not in query.group_by:
            raise Unread(f"I can score rows that meet conditions, but I read that as: {read_aloud(query, self._model)}")
        return q.Among(key, replace(query, select=(key,)))

    def _question(self, words: Words, content: set[int], names_the_table: bool) -> str:
        """What is left of the question, as a request for a list."""
        nouns = {at for link in words.tables() for at in Span.of(link).positions}
        kept = [at for at in words.left() if min(content | nouns) <= at <= max(content | nouns)]
        lead = words.at(kept[0] - 1) if kept[0] - 1 not in words.taken else ""
        said = " ".join(
            spelled(
                [
                    replace(each, text=f'"{each.text}"') if each.quoted else each
                    for each in words.tokens[run.start : run.end]
                ]
            )
            for run in words.runs(kept)
        )
        if names_the_table:
            return f"list {said}"
        return (
            f"list {plural(self._entity.words)} {lead if lead in ('in', 'from', 'on', 'with', 'at') else 'for'} {said}"
        )

    def _grouping(self, words: Words) -> tuple[q.Column, ...]:
        """ "By region", "which region", or the things that rows belong to: "the riskiest customers"."""
        own = words.tables(self._entity.name)
        for term in words.links(Term):
            if not (
                term.field
                and isinstance(term.expression, q.Column)
                and term.role == "attribute"
                and is_whole_name(term)
            ):
                continue
            before = words.skip(term.start - 1, -1, {"the"})
            leads = words.at(before) in ("by", "per", "each") or (
                (words.at(before) in ("which", "what") or (term.plural and (before in words.taken or before < 2)))
                and not any(link.start <= term.end + 1 and link.start >= term.start for link in own)
                and not any(link.start == term.end for link in words.values())
            )
            if (
                leads
                and term.table in (self._entity.name, *self._parents)
                and not self._is_own_identity(term.expression)
            ):
                if term.field.name in self._model.entities[term.table].label:
                    continue
                if (
                    words.at(before) in ("by", "per", "each")
                    or not term.whole
                    or not self.content(words) - set(Span.of(term).positions)
                    or (term.table == self._entity.name
                    and term.field.name not in self._parents.values())
                ):
                    words.take(Span(before if words.at(before) in ("by", "per", "each") else term.start, term.end))
                    return self._with_label(term.expression)
        for link in [] if own or self.identifies(words) else words.tables(*self._parents):
            return self._with_label(q.Column(self._entity.name, self._parents[link.table]))
        return ()

    def _with_label(self, column: q.Column) -> tuple[q.Column, ...]:
        for table, name in self._parents.items():
            parent = self._model.entities[table]
            if column == q.Column(self._entity.name, name) or (column.table, (column.name,)) == (table, parent.key):
                return (q.Column(self._entity.name, name), *(q.Column(table, each) for each in parent.label))
        return (column,)

    def content(self, words: Words) -> set[int]:
        """The positions left that could narrow the rows."""
        idle = (question_words("function") - _NARROWING) | _ASKING
        nouns = {at for link in words.tables(self._entity.name, *self._parents) for at in Span.of(link).positions}
        nouns |= {at for link in words.links(Term) if link.whole for at in Span.of(link).positions}
        values = {at for link in words.values() if "value:whole" in link.features for at in Span.of(link).positions}
        marked = {at for link in words.values() if "value:marked" in link.features for at in Span.of(link).positions}
        return {
            at
            for at in words.left()
            if at in marked
            or (at in values and words.at(at) not in idle and not words.is_exact_table(at))
            or not (at in nouns or words.at(at) in idle or words.at(at) in "?.,!:;-")
        }

    def _first_noun(self, words: Words) -> int:
        first = min((link.start for link in words.tables(self._entity.name)), default=len(words.tokens))
        return sum(at < first for at in words.left())

    def _is_only_meaning(self, link: Stored, words: Words) -> bool:
        """A code held by a key and by the column that points to it is one thing."""
        same = {
            link.column,
            *(
                q.Column(table, key)
                for table, name in self._parents.items()
                if name == link.column.name
                for key in self._model.entities[table].key
            ),
        }
        rivals = [
            each
            for each in words.values()
            if Span.of(each) == Span.of(link) and each.table in (self._entity.name, *self._parents)
        ]
        return all(each.column in same for each in rivals)

    def _is_identity(self, column: q.Column) -> bool:
        entity = self._model.entities[column.table]
        return entity.fields[column.name].role == "key" or column.name in entity.label

    def _is_own_identity(self, column: q.Column) -> bool:
        return column.table == self._entity.name and (
            (column.name,) == self._entity.key or column.name in self._entity.label
        )
