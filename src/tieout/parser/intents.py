"""What is said that is not a question about the data: greetings, lessons, requests for changes, picks."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from tieout.language.vocabulary import section
from tieout.linking.tokens import fold, question_words
from tieout.parser.outcome import ChangeRequest, SmallTalk

_POLITE = re.compile(
    r"^(?:(?:please|pls|now|ok|okay|and|then|can you|could you|would you|will you"
    r"|i want you to|i need you to|i want to|i need to|let s|go ahead and|go and) )+"
)
_SQL_WRITE = re.compile(
    r"(?:drop|alter|truncate|create) (?:table|view|database)|delete from|insert into|update \w+ set"
)
_READS_AFTER = frozenset(
    {
        "me",
        "us",
        "up",
        "a",
        "an",
        "in",
        "of",
        "rate",
        "rates",
        "count",
        "total",
        "totals",
        "by",
        "per",
        "date",
        "amount",
        "reason",
        "reasons",
        "that",
        "it",
        "this",
        "percent",
        "percentage",
        "from",
        "between",
        "over",
        "sure",
    }
)
_ALWAYS_WRITES = frozenset(
    {
        "delete",
        "erase",
        "purge",
        "wipe",
        "truncate",
        "overwrite",
        "insert",
        "rename",
        "modify",
        "edit",
        "reclass",
        "reclassify",
        "reassign",
        "deactivate",
        "waive",
    }
)
_FRESH_START = re.compile(
    r"\s*(?:(?:ok|okay|no|actually),? )?(?:(?:ignore|forget|scrap|scratch) (?:all )?(?:that|it)|never ?mind(?: that)?"
    r"|start (?:over|again)|(?:new|different|another|separate|next) (?:question|topic))\s*[.,:;!-]\s*(?=\w)",
    re.IGNORECASE,
)
_LESSON = re.compile(
    r"""(?:by|when\ i\ say)\ (?P<a>.+?),?\ (?:i|we)\ mean\ (?P<a_is>.+)
    | (?:define|treat|count)\ (?P<b>.+?)\ as\ (?P<b_is>.+)
    | (?:from\ now\ on,?\ |remember(?:\ that|:|,)?\ |note(?:\ that|:)\ |for\ us,?\ )?
      (?!what\b|which\b)(?P<c>(?:\S+\ ){0,3}?\S+)\ (?:means|is\ defined\ as)\ (?P<c_is>.+)""",
    re.IGNORECASE | re.VERBOSE,
)


def small_talk(question: str) -> SmallTalk | None:
    text = fold(question)
    for greeting in sorted(question_words("greeting"), key=len, reverse=True):
        if text.startswith(greeting + " ") and text.removeprefix(greeting + " ") in {"tieout", *question_words("help")}:
            text = "help"
    text = re.sub(r" (here|please|tieout)$", "", text)
    if text in question_words("help") or not text:
        return SmallTalk("help")
    if text in question_words("greeting"):
        return SmallTalk("greeting")
    return SmallTalk("thanks") if text in question_words("thanks") else None


def fresh_start(question: str) -> str | None:
    """What follows "never mind." or "new question:", to be read with nothing inherited."""
    opening = _FRESH_START.match(question)
    return question[opening.end() :] if opening else None


def change_request(question: str, *, follows: bool) -> ChangeRequest | None:
    """An imperative that would alter the data. After an answer, "remove the disputed ones" only narrows it."""
    text = _POLITE.sub("", fold(question))
    words = text.split()
    if _SQL_WRITE.match(text) or re.search(r"\b(?:and|then) (?:update|save|overwrite) (?:the|it|them|that)\b", text):
        return ChangeRequest()
    if len(words) < 2 or not ({words[0], " ".join(words[:2])} & question_words("changing")):
        return None
    verb, rest = words[0], words[2:] if words[:2] == ["write", "off"] else words[1:]
    if verb in _ALWAYS_WRITES:
        return ChangeRequest()
    if not rest or (
        follows and verb in ("remove", "drop", "add", "change", "make", "replace", "put", "turn", "reduce")
    ):
        return None
    if rest[0] in ("a", "an") and verb in ("add", "create", "book", "post", "apply", "send"):
        return (
            None
            if {"chart", "graph", "list", "table", "breakdown", "report", "plot", "summary"} & set(rest[:4])
            else ChangeRequest()
        )
    if rest[0] in _READS_AFTER:
        return None
    # Most of these verbs are also nouns, as in "refund total by month"; an imperative has an object.
    determined = rest[0] in (
        "the",
        "all",
        "every",
        "everyone",
        "everything",
        "our",
        "those",
        "these",
        "them",
        "any",
        "each",
    )
    directed = bool({"to", "as", "into"} & set(rest)) or any(
        character.isdigit() for character in "".join(rest[:3]) if verb != "give"
    )
    if verb in ("give", "make", "put"):
        return ChangeRequest() if rest[0] in ("everyone", "every", "everybody") or "raise" in rest else None
    return (
        ChangeRequest()
        if determined or (directed and "by" not in rest[:2] and "in" not in rest[:2]) or verb == "remove"
        else None
    )


def lesson(question: str) -> tuple[str, str] | None:
    """The word being taught, and its definition.

    >>> lesson("By 'late' I mean delay > 0.")
    ('late', 'delay > 0')
    """
    match = _LESSON.fullmatch(question.strip().rstrip("."))
    if match is None or question.strip().endswith("?"):
        return None
    name = next(name for name in "abc" if match[name])
    return match[name].strip("\"'“”‘’ ").lower(), match[f"{name}_is"]


def pick(reply: str, labels: Sequence[str]) -> int | None:
    """Which of the offered choices a reply takes.

    >>> [pick(reply, ["Total gross sales", "Total net sales"]) for reply in ("2", "the first one", "net", "how many?")]
    [1, 0, 1, None]
    """
    filler = {"the", "one", "option", "choice", "number", "please", "i", "mean", "meant", "want", "use", "take", "by"}
    words = [word for word in fold(reply).split() if word not in filler] or fold(reply).split()[-1:]
    numbers = section("questions", "numbers")
    for at in range(len(labels)):
        spellings = {
            str(at + 1),
            numbers["ordinals"][at],
            numbers["words"][at + 1],
            "abcd"[at],
            *(["last", "latter"] if at == len(labels) - 1 else []),
        }
        if len(words) == 1 and words[0] in spellings | ({"former"} if at == 0 else set()):
            return at
    holding = [
        at
        for at, label in enumerate(labels)
        if words and all(any(fuzz.ratio(word, other) > 85 for other in fold(label).split()) for word in words)
    ]
    return holding[0] if len(holding) == 1 and len(words) <= 4 else None
