"""Say idioms, and figures that a question defines for itself, in words that the grammar has rules for."""

import re
from collections.abc import Callable

from tieout.linking.meanings import Phrase
from tieout.linking.operators import is_operator
from tieout.linking.tokens import Token, question_words

_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties")


def _decade(match: re.Match[str]) -> str:
    said = match[1].lower()
    first = 20 + 10 * _DECADES.index(said) if said in _DECADES else int(said[:2])
    return f"aged between {first} and {first + 9}"


_IDIOMS: dict[str, str | Callable[[re.Match[str]], str]] = {
    rf"in (?:their|his|her) ({'|'.join(_DECADES)}|[2-8]0s)": _decade,
    r"(under|over)[- ](\d\d)s": r"aged \1 \2",
    r"with (?:and|vs\.?|versus) without ((?:an? )?\w+(?: \w+)?)(?=[.?!,]|$)": r"with \1 vs without",
    r"(?:once|when|with|(?<=,)) ((?:\w+ ){1,3}?)(?:are |is )?(?:excluded|left out|taken out)": r" excluding \1",
    r"^(\w+) per (\w+),? on average": r"average \1 per \2",
    r"(?<!\w )number one(?= \w+ (?:by|in)\b)": "top",
    r"(?:the|our) number one(?= (?:reason|cause|issue|complaint))": "the most common",
    r"(?:top|main|leading)( \d+)?(?= (?:reason|cause)s?\b(?!.* by ))": r"\1 most common",
    r"net[- ](\d{1,3})(?: days?)?(?: terms)?(?=[?.]?$)": r"payment terms of \1",
    r"(the|our) number one(?= \w)": r"\1 top",
    r"a (?:single )?(?:penny|cent|dime)": "anything",
    r"(?<=than )a quarter of": "25% of",
    r"(?<=than )a third of": "33.3333333333% of",
    r"(claim|fault|error|debt|accident|defect)[- ]free": r"with no \1s",
    r"before (tips?|tax|taxes|vat|shipping|freight)": r"excluding \1",
    r"^what (?:did|does) (\w+ [\w-]*\d[\w-]*) come to": r"total amount of \1",
    r"^(by what (?:%|percent|percentage) did (?:\w+ ){1,4})(?:move|vary|shift)": r"\1change",
    r"(?:(?<=the )|(?<=our )|(?<=an )|^)(?:a[rp] |receivables |payables )?"
    r"(?:age?ing|aged (?:debt|debtors|receivables|creditors|payables))"
    r"(?: (?:report|summary|analysis|schedule|breakdown|buckets))?(?=[?.]?$| by | for )": "total owed by aging bucket",
    r"^what(?= (?:did|have|has) (?:\w+ ){1,3}(?:invoiced?|bill(?:ed)?|take in|paid us)\b(?! for))": "how much",
    r"(?<=of )(?:everything|what) (?:we|was|we have) (billed|invoiced|spent|lent)": r"the amount \1",
    r"^((?:what is |what's )?(?:the )?)(\w+) range(?=[?.]?$| by | per )": r"\1range of \2",
    r"(?:more than|over) (\d+ (?:days|weeks|months)) old": r"older than \1",
    r"aov": "average order value",
    r"(part|full)[- ]?timers": r"\1 time people",
}
_PATTERNS = {re.compile(rf"(?<!\w)(?:{idiom})\b", re.IGNORECASE): plain for idiom, plain in _IDIOMS.items()}
_DEFINITION = re.compile(
    r"(?: ?\(|,? (?:meaning|i\.e\.|that is|(?:calculated|defined|measured|computed) as),? |, (?:being )?)"
    r"(?P<formula>[\w ]{1,40} (?P<sign>over|x|×|times|\*|/|divided by|multiplied by|minus|less|plus|\+) [\w ]{1,40})"
    r"(?:\)|,|(?=[.?!]?\s*$))",
    re.IGNORECASE,
)
_SIGNS = {"over": "divided by", "×": "times"}
_MAX_FORMULA_WORDS = 8


def in_plain_words(question: str, tokens: list[Token], links: list[Phrase]) -> str:
    """One change at a time. Quotations, stored values and names are left as they are."""
    literal = [(token.start, token.end) for token in tokens if token.quoted]
    named = [
        (link, (tokens[link.start].start, tokens[link.end - 1].end))
        for link in links
        if link.features.keys() & {"value:whole", "name:exact"}
    ]
    literal += [span for link, span in named if link.end > link.start + 1]
    taken = [span for link, span in named if link.tag != "attribute"]
    for pattern, plain in _PATTERNS.items():
        match = pattern.search(question)
        if match and match.span() not in taken and not any(start <= match.start() < end for start, end in literal):
            return pattern.sub(plain, question, count=1)
    return _with_formula(question, tokens, links)


def _with_formula(question: str, tokens: list[Token], links: list[Phrase]) -> str:
    """In "labour cost (hours x rate) by team", the formula takes the place of its name."""
    match = _DEFINITION.search(question)
    if match is None or len(match["formula"].split()) > _MAX_FORMULA_WORDS:
        return question
    inside = [at for at, token in enumerate(tokens) if match.start("formula") <= token.start < match.end("formula")]
    sign = [at for at in inside if match.start("sign") <= tokens[at].start < match.end("sign")]
    if not sign:
        return question
    amounts = [link for link in links if link.tag == "measure"]
    factors = [link for link in links if link.tag == "number" and match["sign"].lower() in ("x", "×", "times", "*")]
    left = any(link.end == sign[0] and link.start - inside[0] in (0, 1) for link in (*amounts, *factors))
    right = any(link.start - sign[-1] in (1, 2) for link in amounts)
    name = _name_defined([token for token in tokens if token.end <= match.start()])
    if not (left and right and name):
        return question
    formula = " ".join(_SIGNS.get(word.lower(), word) for word in match["formula"].split() if word.lower() != "total")
    return f"{question[: name[0].start]}{formula}{question[name[-1].end : match.start()]} {question[match.end() :]}"


def _name_defined(before: list[Token]) -> list[Token]:
    """The last run of nouns that is not introduced as a group or a place."""
    runs: list[tuple[str, list[Token]]] = [("", [])]
    for token in before:
        ordinary = any(token.word in question_words(name) for name in ("function", "commands"))
        if token.is_sign or ordinary or (_asks_for_a_figure(token.word) and not runs[-1][1]) or token.word == "per":
            lead = runs[-1][0] if token.word in ("the", "each", "our") and not runs[-1][1] else token.word
            runs.append((lead, []))
        else:
            runs[-1][1].append(token)
    return next((run for lead, run in reversed(runs) if run and lead not in ("by", "per", "for", "at", "in")), [])


def _asks_for_a_figure(word: str) -> bool:
    return word.endswith("est") or (is_operator(word) and word != "weighted")
