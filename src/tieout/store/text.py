"""Text as the store keeps it."""

import unicodedata

MAX_TITLE_CHARS = 200


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and no database takes half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def fold(text: str) -> str:
    """For matching whatever the case and accents.

    >>> fold("Zoë's  Cobranças")
    "zoe's cobrancas"
    """
    letters = storable(text).casefold()
    if not letters.isascii():
        letters = "".join(each for each in unicodedata.normalize("NFKD", letters) if not unicodedata.combining(each))
    return " ".join(letters.split())


def title_from(text: str) -> str:
    line = " ".join(storable(text).split())
    return line if len(line) <= MAX_TITLE_CHARS else f"{line[: MAX_TITLE_CHARS - 1]}…"
