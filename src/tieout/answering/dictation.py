"""Take down a model's answer as it streams, and let each sentence through only once it has tied out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tieout.agent.casefile import ROWS_SHOWN, Casefile, Exhibit
from tieout.answer import Citation, Figure, Table
from tieout.answering.from_evidence import reply_from
from tieout.answering.prose import MARKER, has_open_quote, is_the_answer, tidied, whole_sentences
from tieout.answering.reply import LINE, Reply
from tieout.answering.wording import place
from tieout.events import CitationEvent, TokenEvent
from tieout.steps.claims import censored, check_claims, spelled_dates
from tieout.steps.tieout_check import QUOTE_MARK, Derived, DoesNotTieOut, Grounds

_AGAIN = "Use only figures and words that are in a result or passage, calling a tool if you need more."
_UNFOUNDED = (
    "Your answer rests on no result or passage of this turn. Use a tool and give its id, running an earlier answer's "
    "SQL again if need be; or call decline or clarify."
)
_REPEATED_CHARS = 20


@dataclass(frozen=True)
class _Sentence:
    text: str
    figures: tuple[Figure, ...]
    """Their positions are in `tables` and `passages`."""
    tables: list[Table]
    passages: list[Citation]
    drawn_on: list[Exhibit]
    cited: list[Citation]
    is_marked: bool


class Dictation:
    """Tables and passages join the reply as the text first draws on them, so its main table is the headline's."""

    def __init__(self, case: Casefile) -> None:
        self.reply = Reply("answered", route="model")
        self.used: list[Exhibit] = []
        self._case = case
        self._parts: dict[str, Reply] = {}
        self._marked: list[str] = []
        self.begin(str)

    def begin(self, restore: Callable[[str], str]) -> None:
        self._restore = restore
        self._held: list[_Sentence] = []
        self._fault: str | None = None
        self._heard, self._taken, self._count = "", "", 0

    def hear(self, text: str) -> None:
        self._heard += text
        self._take(ended=False)
        marked = [at for at, each in enumerate(self._held, 1) if each.is_marked]
        if marked and is_the_answer(self._heard) and not self._fault and not self._is_all_empty():
            self._release(marked[-1])

    def conclude(self) -> str | None:
        self._take(ended=True)
        self._marked = _ids(self._heard) or self._marked
        if self._fault:
            shown = " What you wrote earlier has been shown: do not repeat it." if self.reply.spoken else ""
            return f"Sentence {self._count} of your answer {self._fault}. {_AGAIN}{shown}"
        if self._is_all_empty():
            return "Every result is empty, so there is nothing to state. Check the filters' values and dates."
        if not self.reply.spoken and not any(each.drawn_on or each.cited for each in self._held):
            return _UNFOUNDED
        self._release(len(self._held))
        return None

    def meant(self) -> list[Exhibit]:
        """The results that the model said its answer rests on, although that did not tie out."""
        return [each for name in self._marked for each in self._case.exhibits if each.id == name]

    def censor(self, text: str) -> str:
        entities = self._case.executor.model.entities.values()
        profiles = (entity.fields[entity.time].profile for entity in entities if entity.time)
        ranges = spelled_dates(end for each in profiles if each for end in (each.low, each.high))
        grounds = self._grounds(self._case.exhibits, self._case.passages)
        return censored(tidied(MARKER.sub("", text)), replace(grounds, notes=[*grounds.notes, *ranges]))

    def summary(self, exhibit: Exhibit) -> str:
        return " ".join(each.strip() for each in self.part(exhibit).sentences)

    def part(self, exhibit: Exhibit) -> Reply:
        """The exhibit as it would be told with no model."""
        if exhibit.id not in self._parts:
            part = reply_from([exhibit.evidence, *exhibit.rules], self._case.executor.model)
            purpose = f"{exhibit.purpose.rstrip('.')}." if exhibit.purpose else ""
            read = exhibit.vetted.reading() if exhibit.vetted else ""
            part.reading = " ".join(filter(None, [purpose, read, part.reading, *exhibit.assumptions]))
            cells = [cell for table in exhibit.tables for row in table.rows[:ROWS_SHOWN] for cell in row]
            statements = [table.sql for table in exhibit.tables]
            part.notes += [part.reading, *statements, *spelled_dates([*statements, *cells])]
            self._parts[exhibit.id] = part
        return self._parts[exhibit.id]

    def use(self, exhibits: list[Exhibit]) -> None:
        for exhibit in _unique([*self.used, *exhibits])[len(self.used) :]:
            self.used.append(exhibit)
            self.reply.add(replace(self.part(exhibit), sentences=[]))

    def _take(self, *, ended: bool) -> None:
        sentences = whole_sentences(self._heard, ended=ended)
        if not "".join(sentences).startswith(self._taken):  # What came before has turned out to be thinking.
            self._held, self._fault, self._taken, self._count = [], None, "", 0
        while not self._fault and self._count < len(sentences):
            before, sentence = ["", *sentences][self._count : self._count + 2]
            self._count, self._taken = self._count + 1, self._taken + sentence
            try:
                self._held.append(self._checked(sentence, before))
            except DoesNotTieOut as error:
                self._fault = error.fault

    def _checked(self, sentence: str, before: str) -> _Sentence:
        case, ids = self._case, _ids(sentence)
        marked = [each for name in ids for each in case.exhibits if each.id == name]
        cited = [each for name in ids for each in case.passages if case.passage_id(each) == name]
        if len(marked) + len(cited) < len(ids):
            raise DoesNotTieOut(sentence, "gives an id that no result or passage has")
        text = tidied(self._restore(MARKER.sub("", sentence)))
        if has_open_quote(text):
            raise DoesNotTieOut(text, "leaves a quotation open")
        exhibits = _unique([*marked, *self.used, *reversed(case.exhibits)])
        passages = cited or list(dict.fromkeys([*self.reply.citations, *case.passages]))
        earlier = [each.text for each in case.history]
        claims = check_claims(text.strip(), self._grounds(exhibits, passages), self._restore(before), earlier)
        owners = [(each, table) for each in exhibits for table in self.part(each).tables]
        return _Sentence(
            text,
            claims.figures,
            [table for _, table in owners],
            passages,
            _unique([*marked, *(owners[at][0] for at in claims.tables)]),
            cited or [passages[at] for at in claims.citations],
            bool(ids),
        )

    def _grounds(self, exhibits: list[Exhibit], passages: list[Citation]) -> Grounds:
        """Only the rows that the model was shown."""
        tables: list[Table] = []
        derived: list[Derived] = []
        notes = spelled_dates([self._case.executor.model.as_of])
        for part in map(self.part, exhibits):
            derived += [(how, value, len(tables) + (at[0] if at else 0)) for how, value, *at in part.derived]
            for table in part.tables:
                cut = table.truncated or len(table.rows) > ROWS_SHOWN
                tables.append(table.model_copy(update={"rows": table.rows[:ROWS_SHOWN], "truncated": cut}))
            notes += part.notes
        asked = " ".join([self._case.question, *(each.question for each in self._case.history)])
        return Grounds(asked, tables, derived, passages, notes)

    def _is_all_empty(self) -> bool:
        return bool(self._case.exhibits) and all(each.is_empty for each in self._case.exhibits)

    def _release(self, count: int) -> None:
        reply, emit = self.reply, self._case.executor.timeline.emit
        held, self._held = self._held[:count], self._held[count:]
        for sentence in held:
            text = sentence.text.strip()
            if not text or (len(text) > _REPEATED_CHARS and any(text in each.text for each in reply.spoken)):
                continue
            known = len(reply.citations)
            self.use(sentence.drawn_on)
            fresh = [each for each in sentence.cited if each not in reply.citations]
            reply.cite(*sentence.cited)
            for citation in reply.citations[known:]:
                emit(CitationEvent(citation=citation))
            breaks = sentence.text[: sentence.text.index(text)].count(LINE)
            gap = (LINE * min(breaks, 2) or " ") if reply.spoken else ""
            offset = sum(len(token.text) for token in reply.spoken) + len(gap)
            figures = tuple(_placed(each, offset, sentence, reply) for each in sentence.figures)
            reply.spoken.append(TokenEvent(text=gap + _credited(text, fresh), figures=figures))
            emit(reply.spoken[-1])


def _ids(text: str) -> list[str]:
    return list(dict.fromkeys(each for found in MARKER.findall(text) for each in re.findall(r"\w+", found)))


def _placed(figure: Figure, offset: int, sentence: _Sentence, reply: Reply) -> Figure:
    """With its positions in the reply."""
    table = None if figure.table is None else reply.tables.index(sentence.tables[figure.table])
    citation = None if figure.citation is None else reply.citations.index(sentence.passages[figure.citation])
    return figure.model_copy(update={"start": figure.start + offset, "table": table, "citation": citation})


def _credited(text: str, passages: list[Citation]) -> str:
    """Names where a passage is, the first time that it is relied on."""
    places = [place(each) for each in passages if each.source not in text]
    if not places or text.startswith(QUOTE_MARK):
        return text
    return re.sub(r"([.:]?)\Z", lambda end: f" ({'; '.join(dict.fromkeys(places))}){end[1]}", text, count=1)


def _unique(exhibits: list[Exhibit]) -> list[Exhibit]:
    return list({each.id: each for each in exhibits}.values())
