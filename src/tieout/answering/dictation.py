"""Take down a model's answer as it streams, and let each sentence through only once it has tied out."""

import re
from collections.abc import Callable
from dataclasses import replace

from tieout.agent.casefile import ROWS_SHOWN, Casefile, Exhibit
from tieout.answer import Citation, Figure, Table
from tieout.answering.from_evidence import reply_from
from tieout.answering.prose import MARKER, has_open_quote, tidied, whole_sentences
from tieout.answering.reply import LINE, Reply
from tieout.answering.wording import place
from tieout.events import CitationEvent, TokenEvent
from tieout.steps.claims import check_claims, spelled_dates, worked_out
from tieout.steps.tieout_check import QUOTE_MARK, DoesNotTieOut, Grounds, censored, tie_out

_AGAIN = "Use only figures and words that are in a result or passage, calling a tool if you need more."


class Dictation:
    """Tables and passages join the reply as the text first draws on them, so its main table is the headline's."""

    def __init__(self, case: Casefile) -> None:
        self.reply = Reply("answered", route="model")
        self.used: list[Exhibit] = []
        self._case = case
        self._parts: dict[str, Reply] = {}
        self._restore: Callable[[str], str] = str
        self._heard, self._taken, self._count = "", "", 0
        self._held: list[tuple[str, list[Exhibit], list[Citation]]] = []
        self._fault: str | None = None

    def begin(self, restore: Callable[[str], str]) -> None:
        self._restore, self._held, self._fault = restore, [], None
        self._heard, self._taken, self._count = "", "", 0

    def hear(self, text: str) -> None:
        self._heard += text
        self._take(ended=False)
        # A lone sentence may be a remark before the next tool call.
        if not self._fault and self._is_grounded() and (len(self._held) > 1 or self.reply.spoken):
            self._release()

    def conclude(self) -> str | None:
        self._take(ended=True)
        exhibits = self._case.exhibits
        if self._fault:
            shown = " What you wrote before it has been shown: go on from there." if self.reply.spoken else ""
            return f"Sentence {self._count} of your answer {self._fault}. {_AGAIN}{shown}"
        if exhibits and all(each.is_empty for each in exhibits):
            return "Every result is empty, so there is nothing to state. Check the filters' values and dates."
        if not self._is_grounded():
            return "Your answer rests on no result or passage. Use a tool and give its id, or call decline or clarify."
        self._release()
        return None

    def censor(self, text: str) -> str:
        return censored(tidied(MARKER.sub("", text)), self._grounds(self._case.exhibits, self._case.passages))

    def summary(self, exhibit: Exhibit) -> str:
        return " ".join(each.strip() for each in self.part(exhibit).sentences)

    def part(self, exhibit: Exhibit) -> Reply:
        """The exhibit as it would be told with no model."""
        if exhibit.id not in self._parts:
            part = reply_from([exhibit.evidence, *exhibit.rules], self._case.executor.model)
            purpose = f"{exhibit.purpose.rstrip('.')}." if exhibit.purpose else ""
            read = exhibit.vetted.reading() if exhibit.vetted else ""
            part.reading = " ".join(filter(None, [purpose, read, part.reading, *exhibit.assumptions]))
            part.notes += [
                part.reading,
                *spelled_dates(
                    cell for table in exhibit.tables for row in ([table.sql], *table.rows[:ROWS_SHOWN]) for cell in row
                ),
            ]
            self._parts[exhibit.id] = part
        return self._parts[exhibit.id]

    def _take(self, *, ended: bool) -> None:
        text = whole_sentences(self._heard, ended=ended)
        if not "".join(text).startswith(self._taken):  # What came before has turned out to be thinking.
            self._held, self._fault, self._taken, self._count = [], None, "", 0
        for sentence in text[self._count :]:
            if self._fault:
                return
            self._count, self._taken = self._count + 1, self._taken + sentence
            try:
                self._held.append(self._checked(sentence))
            except DoesNotTieOut as error:
                self._fault = error.fault

    def _checked(self, sentence: str) -> tuple[str, list[Exhibit], list[Citation]]:
        """The sentence as it will read, and the evidence that it draws on."""
        case, ids = self._case, [each for found in MARKER.findall(sentence) for each in re.findall(r"\w+", found)]
        known: dict[str, Exhibit | Citation] = {each.id: each for each in case.exhibits}
        known |= {case.passage_id(each): each for each in case.passages}
        if not set(ids) <= set(known):
            raise DoesNotTieOut(sentence, "gives an id that no result or passage has")
        marked = [each for name in ids if isinstance(each := known[name], Exhibit)]
        cited = [each for name in ids if isinstance(each := known[name], Citation)]
        text = tidied(self._restore(MARKER.sub("", sentence)))
        if has_open_quote(text):
            raise DoesNotTieOut(text, "leaves a quotation open")
        exhibits = _unique([*marked, *self.used, *reversed(case.exhibits)])
        passages = list(dict.fromkeys([*cited, *self.reply.citations, *case.passages]))
        grounds = self._grounds(exhibits, passages)
        grounds = replace(grounds, derived=[*grounds.derived, *worked_out(text.strip(), grounds)])
        figures = tie_out(text.strip(), grounds)
        drawn, quoted = check_claims(text.strip(), figures, grounds)
        owners = [each for each in exhibits for _ in each.tables]
        cited = list(dict.fromkeys([*cited, *(passages[at] for at in quoted)]))
        return text, _unique([*marked, *(owners[at] for at in drawn)]), cited

    def _grounds(self, exhibits: list[Exhibit], passages: list[Citation]) -> Grounds:
        """Only the rows that the model was shown."""
        tables: list[Table] = []
        derived, notes = [], spelled_dates([self._case.executor.model.as_of])
        for part in map(self.part, exhibits):
            derived += [(how, value, len(tables) + (at[0] if at else 0)) for how, value, *at in part.derived]
            tables += [table.model_copy(update={"rows": table.rows[:ROWS_SHOWN]}) for table in part.tables]
            notes += part.notes
        asked = " ".join([self._case.question, *(each.question for each in self._case.history)])
        return Grounds(asked, tables, derived, passages, notes)

    def _is_grounded(self) -> bool:
        exhibits = self._case.exhibits
        if exhibits and all(each.is_empty for each in exhibits):
            return False
        return bool(self.reply.spoken) or any(drawn or cited for _, drawn, cited in self._held)

    def _release(self) -> None:
        held, self._held = self._held, []
        for text, exhibits, passages in held:
            if not text.strip() or (len(text) > 20 and any(text.strip() in each.text for each in self.reply.spoken)):
                continue
            known = len(self.reply.citations)
            self.use(exhibits)
            fresh = [each for each in passages if each not in self.reply.citations]
            self.reply.cite(*passages)
            for citation in self.reply.citations[known:]:
                self._case.executor.timeline.emit(CitationEvent(citation=citation))
            self._say(_credited(text, fresh))

    def use(self, exhibits: list[Exhibit]) -> None:
        for exhibit in (each for each in exhibits if not any(each is other for other in self.used)):
            self.used.append(exhibit)
            self.reply.add(replace(self.part(exhibit), sentences=[]))

    def _say(self, text: str) -> None:
        reply, sentence = self.reply, text.strip()
        gap = (LINE * min(text[: text.index(sentence)].count(LINE), 2) or " ") if reply.spoken else ""
        grounds = self._grounds(self.used, reply.citations)
        unused = [note for each in self._case.exhibits for note in self.part(each).notes]
        grounds = replace(grounds, notes=[*grounds.notes, *unused])
        grounds = replace(grounds, derived=[*grounds.derived, *worked_out(sentence, grounds)])
        offset = sum(len(token.text) for token in reply.spoken) + len(gap)
        tables = [table for each in self.used for table in self.part(each).tables]
        figures = tuple(_placed(each, tables, reply.tables) for each in tie_out(sentence, grounds, offset))
        reply.spoken.append(TokenEvent(text=gap + sentence, figures=figures))
        self._case.executor.timeline.emit(reply.spoken[-1])


def _placed(figure: Figure, among: list[Table], shown: list[Table]) -> Figure:
    return figure if figure.table is None else figure.model_copy(update={"table": shown.index(among[figure.table])})


def _credited(text: str, passages: list[Citation]) -> str:
    """Names where a passage is, the first time that it is relied on."""
    places = [place(each) for each in passages if each.source not in text]
    if not places or text.strip().startswith(QUOTE_MARK):
        return text
    return re.sub(r"([.:]?)\s*\Z", lambda end: f" ({'; '.join(dict.fromkeys(places))}){end[1]}", text, count=1)


def _unique(exhibits: list[Exhibit]) -> list[Exhibit]:
    return list({each.id: each for each in exhibits}.values())
