"""Find the parts of a question that say why it is asked, or ask nicely: "for planning purposes"."""

import re
from collections.abc import Iterator

from tieout.linking.meanings import Number, Period, Phrase
from tieout.linking.tokens import Token

_OCCASIONS = (
    "purposes?|planning|meeting|committee|session|presentation|pack|deck|paperwork|reference|avoidance of doubt"
    "|review|report|reporting|discussion|oversight|monitoring|benchmarking|awareness|information|audit|board|context"
    "|audit file|records"
)
_AIMS = "support|inform|assist|help|understand|prepare|aid|guide"
_WHOLES = "business|company|firm|group|network|estate|operation|organi[sz]ation|portfolio|book|platform|enterprise"
_REASON = rf"(?:(?:for|ahead of) (?:[\w'’-]+ ){{0,4}}(?:{_OCCASIONS})|(?:in order )?to (?:{_AIMS})(?: [\w'’-]+){{1,6}})"
_WANTS = "wants?|needs?|would like|(?:has |have )?asked(?: for| me for)?|(?:is|are) asking(?: for)?"
_ASIDE = re.compile(
    rf"^\s*{_REASON}(?:[,:]|(?= (?:I|we) ))"
    rf"|^\s*(?!wh|how|I\b|we\b|do|any)(?:the |my |our )?(?:[^\W\d]+ ){{1,2}}"
    rf"(?:{_WANTS})(?= (?:to know|to see|a list|the) )"
    r"|^\s*(?:I(?:['’]m| am) (?:curious|wondering|interested in)|out of (?:interest|curiosity),?)"
    r"|^\s*quick (?:question|one)[,:-]"
    r"|(?<=[.?]) (?:\w+ ){1,3}(?:will|would) (?:suffice|do|be enough)\.?\s*$"
    r"| for (?:[\w-]+ ){1,2}purposes(?=[.?!]?\s*$)"
    rf"| (?:across|throughout) (?:the|our) (?:whole|entire) (?:of (?:the|our) )?(?:{_WHOLES})(?=[.?!,]|$)"
    r"|,? and (?:therefore|thus|hence|so) (?:should|would|will|does|do|must|can)(?: [\w'’-]+){1,8}(?=[.?!]?\s*$)"
    rf"|,\s*(?:{_REASON}|so (?:that )?(?:we|I)(?: [\w'’-]+){{1,8}}|if (?:you please|I may ask|possible))(?=[.?!]?\s*$)"
    r"|^\s*I (?:would|should) (?:be (?:grateful|obliged) (?:for|if you)|appreciate(?: knowing)?|welcome)"
    r"|^\s*I (?:am writing to ask|was wondering|wonder)\b",
    re.IGNORECASE,
)


def without_asides(question: str, tokens: list[Token], links: list[Phrase]) -> str:
    """An aside stays if it may narrow the question, as "for business purposes" does where trips have a purpose."""

    def kept(aside: re.Match[str]) -> str:
        narrows = any(aside.start() <= at < aside.end() for at in _narrowing(tokens, links))
        return aside[0] if narrows else ""

    return _ASIDE.sub(kept, question)


def _narrowing(tokens: list[Token], links: list[Phrase]) -> Iterator[int]:
    for link in links:
        last = tokens[link.end - 1].word
        names_the_occasion = "name:exact" in link.features and re.fullmatch(f"(?:{_OCCASIONS}|{_WHOLES})s?", last)
        if isinstance(link, Number | Period) or "value:whole" in link.features or names_the_occasion:
            yield tokens[link.start].start
