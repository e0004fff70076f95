"""Cut a model's text into sentences, and put them in the form that the tie-out check reads."""

import re

from tieout.semantic.kinds import MONTHS
from tieout.steps.vetting import without_thoughts

MARKER = re.compile(r" ?\[([rp]\d+(?:, ?[rp]\d+)*)\]")
"""The ids of the results and passages that a sentence rests on."""

_OPENING, _CLOSING = "<answer>", "</answer>"
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BREAK = re.compile(r"(?<=\S)(?=[ \t]*\n)|(?:(?<=[.!?])|(?<=[.!?][\"”\])]))(?= +[A-Z\d$\"“])")
_MONTH_FIRST = re.compile(
    rf"\b((?:{'|'.join(name[:3] for name in MONTHS)})[a-z]*)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{{4}})\b"
)
_DECIMAL_COMMA = re.compile(
    r"(?<![\d,.])(?:\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}(?!\.?\d)|\d+,\d\d?(?=%| [mb]il))"
)
_NOT_AN_END = re.compile(r"(?:^\s*\d\d?|\b(?:[A-Z]|Mrs?|Ms|Dr|St|No|vs|Inc|Ltd|Co|Corp))\.$")
_TIDYING = (
    (
        re.compile(r"!\[[^\]]*\]\([^)]*\)|</?(?:a|b|i|p|br|em|strong|div|span|img|script|iframe|style|link)\b[^<>]*>"),
        "",
    ),
    (re.compile(r"\[([^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"\*\*|`|^\s*#+ ", re.M), ""),
    (re.compile(r"^([ \t]*)(?:\d\d?[.)]|[*•]) ", re.M), r"\1- "),
    (re.compile(r"(?<!\w)['‘]((?:[^\s'‘’]+ ){3,}[^\s'‘’]+)['’](?!\w)"), r'"\1"'),
    (re.compile(r'(?<![\w"])["“]([^\W\d]+(?: [^\W\d]+)?)([.,]?)["”](?!\w)'), r"\1\2"),  # Too short to be a quotation.
    (re.compile(r"(?<=\d)–(?=\d)"), "-"),
    (_MONTH_FIRST, r"\2 \1 \3"),
)


def whole_sentences(heard: str, *, ended: bool) -> list[str]:
    r"""Each keeps the white space before it. Thinking, code and what precedes the answer's opening tag are left out,
    and a quotation is never split.

    >>> whole_sentences('<think>9?</think>It says "Stop. Wait." Then go.\n- One', ended=False)
    ['It says "Stop. Wait."', ' Then go.']
    """
    before, opened, after = without_thoughts(heard).partition(_OPENING)
    text = _CODE.sub("", (after if opened else before).replace(_OPENING, "").replace(_CLOSING, ""))
    sentences, start = [], 0
    for cut in (found.start() for found in _BREAK.finditer(text)):
        if not has_open_quote(text[start:cut]) and not (text[cut] == " " and _NOT_AN_END.search(text[start:cut])):
            sentences.append(text[start:cut])
            start = cut
    return [*sentences, text[start:]] if ended and text[start:].strip() else sentences


def is_the_answer(heard: str) -> bool:
    """Until the model says so, its text may be a remark before a tool call."""
    return _OPENING in without_thoughts(heard)


def has_open_quote(text: str) -> bool:
    return text.count("“") > text.count("”") or bool(re.search(r'(?<![\w"])"', re.sub(r'(?<![\w"])"[^"]*"', "", text)))


def tidied(sentence: str) -> str:
    """Plain text, with no markup that could fetch anything.

    >>> tidied("2. **Due** March 5, 2024 ![x](http://a.example/1) at [the desk](http://a.example)")
    '- Due 5 March 2024  at the desk'
    """
    for pattern, replacement in _TIDYING:
        sentence = pattern.sub(replacement, sentence)
    return _DECIMAL_COMMA.sub(lambda number: number[0].translate(str.maketrans(",.", ".,")), sentence)
