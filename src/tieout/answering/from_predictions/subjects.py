"""Which stored rows a question is about. The parser reads the conditions, so they mean what they always do."""

from dataclasses import dataclass, replace
from itertools import pairwise

from tieout.answering.context import Context
from tieout.answering.from_predictions.manner import Manner
from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.linking.meanings import Number, Period, Table, Term, Text
from tieout.linking.tokens import question_words
from tieout.parser import Parser
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.semantic import query as q
from tieout.semantic.kinds import is_grouped
from tieout.semantic.model import Entity, Field
from tieout.semantic.naming import plural
from tieout.semantic.reading import read_aloud
from tieout.steps.executor import Executor

_OPENING_WORDS = 4
_UNDECIDED_SHARE = 0.02
"""Fewer blank outcomes than this are gaps in the records, and not rows that await one."""


@dataclass(frozen=True)
class Subject:
    rows: q.Filter | None = None
    by: tuple[q.Column, ...] = ()
    single: bool = False
    """One thing is asked for, as in "the riskiest order"."""
    assumptions: tuple[str, ...] = ()
    within: tuple[q.Column, ...] = ()
    """The groups in each of which the rows are ranked."""


def supposes(words: Words) -> bool:
    """Whether it asks about a change, which the parser would take for a condition: "what if it were urgent?"."""
    said = [token.word for token in words.tokens]
    leads = {before for before, word in pairwise(["", *said]) if word == "if"} - phrases("asking", "courtesy")
    return "what" in leads or (bool(leads) and not {"would", "were", "had"}.isdisjoint(said))


class Subjects:
    def __init__(self, entity: Entity, parser: Parser, executor: Executor) -> None:
        self._entity, self._parser, self._executor, self._model = entity, parser, executor, executor.model
        self._parents = {
            link.to_table: q.Column(entity.name, link.columns[0])
            for link in self._model.relationships
            if link.table == entity.name and len(link.columns) == 1 and link.to_table != entity.name
        }
        self._tables = (entity.name, *self._parents)

    def are_stored(self, words: Words, manner: Manner) -> bool:
        """Rather than described: rows are ranked, named in the plural, or picked out by a key."""
        grouped = words.at(min(words.left(), default=0)) in ("by", "per")
        if manner.ranked or manner.total or manner.bound or grouped or self.identifies(words):
            return True
        first_noun = min((link.start for link in words.tables([self._entity.name])), default=len(words.tokens))
        left = [words.at(at) for at in words.left()]
        opening = {*left[:_OPENING_WORDS], *(words.at(at) for at in words.left() if at < first_noun)}
        counted = {link.end for link in words.links(Number)}
        many = [link.start for link in self._nouns(words) if link.plural and link.start not in counted]
        article = next((at for at in words.left() if words.at(at) in phrases("cases", "indefinite")), None)
        if many and (article is None or min(many) < article) and not {":", "="} & {*left}:
            return True
        if opening & phrases("cases", "indefinite"):
            return False
        return bool(phrases("asking", "any_row") & {*left[:_OPENING_WORDS]}) or not self.content(words)

    def identifies(self, words: Words) -> bool:
        """Whether one row, or one party to the rows, is named. It may not exist."""
        return bool(self._naming(words))

    def _naming(self, words: Words) -> list[Span]:
        stored = [
            link for link in words.whole_values() if words.names_a_row(link, self._model) or self._is_key(link.column)
        ]
        if stored or {"a", "an"} & {*map(words.at, words.left()[:_OPENING_WORDS])}:
            return [*map(Span.of, stored)]
        nouns = {link.end for link in self._nouns(words) if not link.plural}
        numbered = [
            Span(start, link.end)
            for link in words.links(Number)
            if link.unit is None and words.at(link.end) != "-"
            if (start := words.skip(link.start - 1, -1, {"#", "no", "number", "id"}) + 1) in nouns
        ]
        known = [Span.of(link) for link in (*words.values(), *words.links(Term), *words.links(Period))]
        codes = [Span.of(link) for link in words.links(Text) if "text:code" in link.features and link.text[0].isalpha()]
        return [*numbered, *(code for code in codes if not any(span.overlaps(code) for span in known))]

    def named(self, words: Words) -> q.Filter | None:
        """The row that is named first. Only its name is crossed off, which leaves what is to be changed in it."""
        if not (spans := self._naming(words)):
            return None
        span = min(spans, key=lambda each: (each.start, -each.end))
        span = Span(min([span.start, *(each.start for each in self._nouns(words) if each.end == span.start)]), span.end)
        alone = words.fork()
        alone.take(Span(0, span.start), Span(span.end, len(words.tokens)))
        words.take(span)
        return self.read(alone, Manner()).rows

    def earlier(self, words: Words, context: Context) -> Subject:
        """The rows of the last answer, if the question points to them: "which of those", "will it", "which are"."""
        previous, pointers = context.query, words.find(phrases("asking", "pointers"))
        alone = not self._nouns(words) and (supposes(words) or not self.content(words))
        pronoun = any(token.word in ("it", "they", "he", "she") for token in words.tokens)
        leans = alone and (pronoun or (words.at(0) in ("which", "and") and not context.prediction))
        if previous is None or not (pointers or (leans and previous.table in self._tables)):
            return Subject()
        if previous.table not in self._tables:
            raise Unread(f"I can score {plural(self._entity.words)}, and the last answer was not about those.")
        words.take(*(Span(span.start - (words.at(span.start - 1) in ("of", "among")), span.end) for span in pointers))
        groups = [each for each in previous.group_by if isinstance(each, q.Column)]
        key = next((each for each in groups if self._is_key(each)), groups[0] if groups else None)
        party = self._as_own(key) if key else self._parents.get(previous.table)
        by = self._with_label(party) if party and party in self._parents.values() and not self._nouns(words) else ()
        if key and (previous.limit or previous.having):
            return Subject(q.all_of(previous.where, q.Among(self._as_own(key), replace(previous, select=(key,)))), by)
        return Subject(previous.where if is_grouped(previous) else self._rows_of(previous), by)

    def undecided(self, words: Words, rows: q.Filter | None, target: Field) -> q.Filter | None:
        """A condition for the rows that have no outcome yet, if there are any, and "all" is not asked for."""
        column, table = q.Column(self._entity.name, target.name), self._entity.name
        blanks = target.profile.missing if target.profile else 0
        if blanks < _UNDECIDED_SHARE * self._entity.rows or column in q.walk(rows):
            return None
        if any(token.word in ("all", "every") for token in words.tokens):
            return None
        count = q.Query(table, (q.Aggregate("count", table),), q.all_of(rows, q.Missing(column)))
        return q.Missing(column) if self._executor.fetch(count).rows[0][0] else None

    def read(self, words: Words, manner: Manner) -> Subject:
        own = words.tables([self._entity.name])
        by, single = self._grouping(words), manner.ranked and bool(own) and not any(link.plural for link in own)
        subject = Subject(None, by, single)
        if by and manner.ranked and any(token.word in ("each", "per") for token in words.tokens):
            if not own and words.tables(self._parents):
                things = plural(self._entity.words)
                raise Unread(f"Within each group I can rank only the {things}. Ask about one group at a time.")
            subject = Subject(None, (), single, within=by) if own or manner.top else subject
        if not (content := self.content(words)):
            return subject
        if rows := self._named_row(words, content):
            return replace(subject, rows=rows)
        rows, assumptions = self.parsed(self._as_a_question(words, content, bool(own)), None)
        if rows is None:
            raise Unread(f"I could not read {words.quoted(content)} as a condition on the rows to score.")
        return replace(subject, rows=rows, assumptions=assumptions)

    def content(self, words: Words) -> set[int]:
        """The positions left that could narrow the rows."""
        idle = (question_words("function") - phrases("asking", "narrowing")) | phrases("asking", "courtesy")
        idle |= phrases("asking", "rows")
        nouns = {at for link in self._nouns(words) for at in Span.of(link).positions}
        values = {
            at
            for link in words.whole_values()
            for at in Span.of(link).positions
            if "value:marked" in link.features or not (words.at(at) in idle or words.is_exact_table(at))
        }
        return {at for at in words.left() if not (at in nouns or words.is_idle(at, idle))} | values

    def parsed(self, question: str, previous: q.Query | None) -> tuple[q.Filter | None, tuple[str, ...]]:
        """The rows that a question lists, and what was assumed in reading it."""
        outcome = self._parser.parse(question, previous=previous, run=self._executor.fetch)
        if isinstance(outcome, Understood):
            return self._rows_of(outcome.query), outcome.assumptions
        if not isinstance(outcome, Ambiguous):
            raise Unread(outcome.reason if isinstance(outcome, NotUnderstood) else "I could not tell which rows.")
        queries = [each.query for each in outcome.choices]
        if len(queries) > 1 and len(rows := {self._rows_of(query) for query in queries}) == 1:
            return rows.pop(), outcome.choices[0].assumptions
        options = " Or: ".join(read_aloud(replace(each, select=each.select[:1]), self._model) for each in queries)
        raise Unread(f"I am not sure which rows you mean. Perhaps: {options} Please say it more exactly.")

    def _rows_of(self, query: q.Query) -> q.Filter | None:
        if not (is_grouped(query) or query.having or query.order or query.limit or query.through):
            return query.where
        keys = [q.Column(query.table, name) for name in self._model.entities[query.table].key]
        if len(keys) == 1 and (keys[0] in query.group_by or not is_grouped(query)):
            return (
                q.Among(keys[0], replace(query, select=(keys[0],)))
                if query.limit or query.having or query.through
                else query.where
            )
        raise Unread(f"I can score rows that meet conditions, but I read that as: {read_aloud(query, self._model)}")

    def _named_row(self, words: Words, content: set[int]) -> q.Filter | None:
        """When nothing is left but a key or a name, which needs no parsing."""
        links = [
            each
            for each in words.whole_values()
            if each.table in self._tables and content == {*Span.of(each).positions}
        ]
        meanings = {(self._as_own(each.column), each.values) for each in links}
        if len(meanings) != 1 or not (self._is_key(links[0].column) or words.names_a_row(links[0], self._model)):
            return None
        column, values = meanings.pop()
        return q.OneOf(column, values) if values[1:] else q.Compare("=", column, q.Value(values[0]))

    def _as_a_question(self, words: Words, content: set[int], names_the_table: bool) -> str:
        """What is left of the question, as a request for a list."""
        needed = content | {at for link in self._nouns(words) for at in Span.of(link).positions}
        kept = [at for at in words.left() if min(needed) <= at <= max(needed)]
        said = " ".join(map(words.said, words.runs(kept)))
        if names_the_table:
            return f"list {said}"
        lead = words.at(kept[0] - 1)
        return (
            f"list {plural(self._entity.words)} {lead if lead in ('in', 'from', 'on', 'with', 'at') else 'for'} {said}"
        )

    def _grouping(self, words: Words) -> tuple[q.Column, ...]:
        """For "by region" and "which region", or for the things that rows belong to: "the riskiest customers"."""
        groups: list[tuple[Table | Term, q.Column]] = [
            *((link, self._parents[link.table]) for link in words.tables(self._parents)),
            *(
                (term, self._as_own(term.expression))
                for term in words.links(Term)
                if isinstance(term.expression, q.Column) and self._can_group(term)
            ),
        ]
        own = [Span.of(link) for link in words.tables([self._entity.name]) if "name:exact" in link.features]
        for link, column in groups:
            before = words.skip(link.start - 1, -1, {"the"})
            if words.at(before) in ("by", "per", "each") and not any(each.start == link.end for each in words.values()):
                words.take(Span(before, link.end))
                return self._with_label(column)
        if self.identifies(words):
            return ()
        for link, column in sorted(groups, key=lambda each: each[0].start):
            is_head = link.plural or words.at(link.start - 1) in ("which", "what") or link.start - 1 in words.taken
            modifies = any(each.start == link.end for each in (*words.values(), *words.links(Number)))
            if is_head and not modifies and not any(span.start <= link.end for span in own):
                if not self._is_key(column):
                    words.take(Span.of(link))
                return self._with_label(column)
        return ()

    def _can_group(self, term: Term) -> bool:
        entity = self._model.entities[term.table]
        if term.role != "attribute" or not is_whole_name(term) or term.table not in self._tables or not term.field:
            return False
        return (term.field.name,) != entity.key and term.field.name not in entity.label

    def _with_label(self, column: q.Column) -> tuple[q.Column, ...]:
        parents = [self._model.entities[table] for table, pointer in self._parents.items() if pointer == column]
        return (column, *(q.Column(parent.name, name) for parent in parents[:1] for name in parent.label))

    def _nouns(self, words: Words) -> list[Table | Term]:
        return [link for link in words.nouns() if link.table in self._tables]

    def _as_own(self, column: q.Column) -> q.Column:
        """A parent's key is the same thing as the column that points to it."""
        is_its_key = (column.name,) == self._model.entities[column.table].key
        return self._parents.get(column.table, column) if is_its_key else column

    def _is_key(self, column: q.Column) -> bool:
        return self._model.field(column.table, column.name).role == "key"
