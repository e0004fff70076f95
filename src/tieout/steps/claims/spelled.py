"""Numbers written as words."""

import re

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_WORDS |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_WORD = "|".join(_WORDS)
_SPELLED = re.compile(rf"\b(?:({_WORD})(?:[ -]({_WORD}))?|an?)\b( (?:hundred|thousand|[mb]illion|percent))?", re.I)


def in_digits(sentence: str) -> str:
    """One and two are left, as they are seldom figures.

    >>> in_digits("One of forty-two took a million, and two took three hundred.")
    'One of 42 took 1 million, and two took 300.'
    """

    def digits(found: re.Match[str]) -> str:
        value, scale = sum(_WORDS[word.lower()] for word in found.groups()[:2] if word) or 1, (found[3] or "").lower()
        if value <= 2 and not scale:
            return found[0]
        return str(100 * value) if scale == " hundred" else f"{value}{scale}"

    return _SPELLED.sub(digits, sentence)
