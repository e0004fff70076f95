"""Tell a question about what the documents say from a question about the data, by its wording.

The cues are grammar and the vocabulary of rules, never of a subject: "What counts as a late payment?" and
"How many late payments?" name the same things.
"""

import re
from dataclasses import dataclass

Cues = tuple[tuple[float, re.Pattern[str]], ...]

_WE = r"(?:i|we|you|they|someone|anyone|one)"
_POLITE = re.compile(
    r"^(?:(?:ok|okay|so|and|also|now|please|hi|hello|hey)\b[ ,!.]*)*"
    r"(?:(?:can|could|would|will) you (?:please )?(?:tell me |let me know )?"
    r"|(?:can|could|may) (?:i|we) (?:please )?(?=see\b|view\b|(?:get|have) an? (?:list|breakdown|chart|count)\b)"
    r"|(?:i|we)(?: need| want| would like|'d like) (?:to (?:know|see) |(?!to\b)(?=[^.?!]*[.?!]?$)))?"
)
_LITERAL = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")


def _cues(weight: float, *patterns: str) -> Cues:
    return tuple((weight, re.compile(rf"\b(?:{pattern})(?!\w)")) for pattern in patterns)


_DOCUMENT_CUES = (
    *_cues(
        3,
        # What something means.
        r"(?:counts?|qualif(?:y|ies)|considered|treated|regarded) as|is (?:\w+ ){1,4}considered",
        r"defin(?:e|ed|ition)|what does .+ (?:mean|stand for)|meant by|meaning of",
        r"how (?:is|are) .+ (?:calculated|computed|determined|measured|handled|worked out)",
        # What the rule is.
        r"(?:does|do) (?:the|our) (?:\w+ ){1,3}(?:say|state|require|allow)",
        r"(?:what(?:'s| is| are)|explain|describe) (?:the|our) (?:[\w-]+ ){0,3}"
        r"(?:rules?|polic(?:y|ies)|procedures?|process|guidelines?|criteria|requirements?)"
        r"(?:\W*$| (?:for|on|about|around|when|if|regarding|to))",
        # What one may, must or should do.
        rf"how (?:do|does|can|should|would) (?:{_WE}|an?)(?! compare| rank)|how to|what happens",
        rf"(?:can|may|must|should|shall) (?:{_WE}|an?|my)|(?:am|are|is) (?:\w+ ){{1,3}}(?:allowed|permitted|entitled)",
        rf"(?:do|does|will|would) (?:{_WE}|an? \w+) (?:still )?(?:need|have to|qualify)",
        rf"{_WE} (?:can|must|should|have to|need)",
        r"who (?:\w+ )?(?:approves|signs|decides|authori[sz]es|can|may|must|should|needs to|has to|is responsible)",
    ),
    *_cues(
        2,
        r"must|should|shall|ought|supposed to|ha(?:ve|s) to|needs? to|needed",
        r"allowed|permitted|prohibited|eligible|entitled|mandatory|acceptable|(?:is|are) (?:\w+ ){1,3}(?:required|ok)",
        r"handbook|guidelines?|clause|procedure|according to the|(?:the|our) (?:\w+ )?(?:policy|rules?)(?! \w)",
        r"^what(?: is|'s) an? (?:[\w-]+ ){0,3}[\w-]+\W*$",
        r"^(?:(?!by |per |each )[\w-]+ ){1,3}(?:policy|rules|process)\W*$|^(?:policy|rules?) (?:on|for|about)",
        # What holds of any one, in the timeless present.
        r"^(?:when|why|how long|how often) (?:is|does) an?|^who \w{3,}s an?|^how (?:is|are) (?:[\w-]+ ){1,3}\w+ed\W*$",
        r"what (?:makes|triggers)|at what (?:point|stage)|(?:conditions|criteria|steps) (?:for|to)",
        # A situation, described before it is asked about.
        r"i'm|i am|i've|am i|will i|do i|if (?:i|my|we|an?)|\w+ \w+ \w{3,}[.!] +\w.*\?",
    ),
    *_cues(
        1,
        r"(?:when|what day|what time) (?:do|does|is|are|will)|will|would|can"
        r"|why (?:do|does|is|are)|what (?:is|are) an?",
        r"i|my|how (?:soon|long do we)",
    ),
)
_DATA_CUES = (
    *_cues(
        2,
        r"^(?:show|list|give|get|plot|chart|graph|rank|compare|count|find|display|return|break|split|sort|top|bottom)",
        r"(?:top|bottom|first|last) \d+|broken down|breakdown|trend|over time|year to date|ytd|vs|versus",
        r"how many(?! (?:\w+ )?(?:days|weeks|months|years|hours)\b)",
    ),
    *_cues(
        1.5,
        r"total|sum|average|avg|mean|median|count(?! as| toward)|number of|share of",
        r"highest|lowest|largest|biggest|smallest|most|least|fewest|best|worst|latest",
        r"did|was|were|had|so far|ever|never|currently|right now|usually|typically",
        r"(?:19|20)\d\d|q[1-4]|(?:last|this) (?:week|month|quarter|year)|yesterday",
        r"(?=[\w-]*\d{3})(?=[\w-]*[a-z])\w+-\w+|(?<![$€£])\d{5,}",  # A code that names one row.
    ),
    *_cues(1, r"(?:by|per|each) \w+|^(?:which|any) (?:\w+s|\w+ \w+s (?:are|have|do))|(?:we have|have we)(?! to)"),
    *_cues(0.5, r"^what(?:'s| is| are) our"),
)

_ASKS_FOR_ROWS = re.compile(
    r"(?:which|how many|how much|list|show|find|give me|are there|are any|do any|does any|any|what \w+s|who)\b"
)
_LISTING = re.compile(r"(?:which|how many|list|show)(?: me| all| the| of| our)* ((?:[\w-]+ )??[\w-]+s)\b")
_JUDGES_BY_POLICY = re.compile(
    r"\b(?:should|must|ought|needs?|requires?|qualif\w+|eligible|violat\w+|breach\w*|breaks?|compl(?:y|iant)|due for"
    r"|can (?:be|we)|(?:under|per|against|outside|within|by|to) (?:the |our )?(?:\w+ )?(?:policy|rules?|guidelines?))\b"
)
_SECOND_PART = re.compile(
    r"(?:[?;.]\s+(?:(?:and|also)\b,?\s*)?|,?\s+and\s+(?:also\s+)?)"
    r"(?=(?:what|why|how|when|who|which|where|is|are|do|does|can|should|show|list|cite|quote|tell)\b)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"(?:and )?(?:why(?: is that)?"
    r"|(?:what(?:'s| is| are| does| do)?|which|where(?:'s| is)?|cite|quote|show(?: me)?|tell me)"
    r"(?: (?:the|our|that|this))?(?: (?:relevant|applicable))? (?:rules?|policy|source|basis|criteria|passage)"
    r"(?: (?:is|says?|appl(?:y|ies)|here|there|for|on|about|behind|that|this|it|them|those|these))*)\W*"
)
_ELLIPTICAL = re.compile(r"(?:and|what about|how about|what if|same for)\b")
_PRONOUN = re.compile(r"\b(?:them|those|these|they)\b|\b(?:it|that|this)\W*$")
_QUESTION_WORD = re.compile(r"\b(?:what|which|who|when|where|why|how|is|are|do|does|can|tell|explain)\b")
_REQUEST = re.compile(r"(?:what|which|who|how|show|list|give|top|total|count)\b")


@dataclass(frozen=True)
class Lean:
    """How strongly the wording points each way."""

    documents: float
    data: float
    fragment: bool
    """It has no question word, like "headcount in sales". People type those at data."""

    @property
    def net(self) -> float:
        """Positive towards the documents."""
        return self.documents - self.data


def lean(question: str, *, after_data: bool = False) -> Lean:
    """`after_data` says that the thread's last answer came from the data, which "it" would then refer to.

    >>> lean("What counts as a late payment?").net > 0 > lean("Can you show me how many late payments we had?").net
    True
    """
    text = _core(question)
    documents, data = (sum(w for w, cue in cues if cue.search(text)) for cues in (_DOCUMENT_CUES, _DATA_CUES))
    fragment = not _QUESTION_WORD.search(text)
    follows_on = after_data and bool(fragment or is_elliptical(question) or _PRONOUN.search(text))
    return Lean(documents, data + 2 * (follows_on and documents < 2), fragment)


def verdict_asked(question: str) -> str | None:
    """When it asks which rows a policy picks out, the words for what they are picked out for.

    >>> verdict_asked("Which accounts should be written off?"), verdict_asked("When should we write one off?")
    ('should be written off?', None)
    """
    text = _core(question)
    judging = _JUDGES_BY_POLICY.search(text) if _ASKS_FOR_ROWS.match(text) else None
    return text[judging.start() :] if judging else None


def things_asked_for(question: str) -> str:
    """
    >>> things_asked_for("Which new customers have to pay early?"), things_asked_for("When do customers pay?")
    ('new customers', '')
    """
    opening = _LISTING.match(_core(question))
    return opening[1] if opening else ""


def points_back(question: str) -> bool:
    """Whether it asks for the rule behind what was just asked, and names no subject of its own."""
    return bool(_POINTS_BACK.fullmatch(_fold(question)))


def needs_subject(question: str) -> bool:
    """Whether it leans on the words before it, as "when should we chase them?" does."""
    return points_back(question) or bool(_PRONOUN.search(_fold(question)))


def is_elliptical(question: str) -> bool:
    return bool(_ELLIPTICAL.match(_fold(question)))


def split(question: str) -> tuple[str, str] | None:
    """The part for the data and the part that may be for the documents, when the question has one of each.

    >>> split("Which accounts should go on hold, and what's the rule?")
    ('Which accounts should go on hold', "what's the rule?")
    >>> split("How many orders were late, and how many were early?")
    """
    for joint in _SECOND_PART.finditer(question):
        first, second = question[: joint.start()].strip(), question[joint.end() :].strip()
        if first and points_back(second) and (_REQUEST.match(_core(first)) or lean(first).net < 0):
            return first, second
        for data, documents in ((first, second), (second, first)):
            asks_data = lean(data).net < 0 and (data is second or _REQUEST.match(_core(data)) or "?" in joint[0])
            other = lean(documents)
            could_be_documents = other.net >= 2 or (documents is second and not other.data)
            if (asks_data or verdict_asked(data)) and could_be_documents and not verdict_asked(documents):
                return data, documents
    return None


def _fold(question: str) -> str:
    return " ".join(question.casefold().replace("’", "'").replace("whats ", "what's ").split())


def _core(question: str) -> str:
    """Without the courtesies in front, or quoted values, whose words say nothing about what is asked."""
    return _LITERAL.sub("it", _POLITE.sub("", _fold(question), count=1))
