"""Text that nobody would mean, for finding out whether the parser survives it."""

from tieout.language.vocabulary import section

ODD = [
    *[
        "",
        " ",
        "?",
        "???",
        "'",
        '"',
        "''",
        '" "',
        "'s",
        "n't",
        "-",
        "--",
        "%",
        "$",
        "()",
        "<>",
        ">= <=",
        "\\",
        "_",
        ".",
    ],
    *["\0", "\x1b[2J", "\r\n\t", "\u202e", "\u200b", "\ufeff", "e\u0301\u0301", "İ", "ß", "ǅ", "ﬁ", "≥", "🙂", "売上"],
    *[
        "٢٠٢٣",
        "２０２３",
        "²",
        "½",
        "①",
        "Ⅷ",
        "last ² days",
        "top ٣",
        "1e999",
        "nan",
        "inf",
        "-0",
        "0",
        "0%",
        ".5",
        "1,,2",
    ],
    *["9" * 19, "9" * 30, "9" * 400, "0." + "0" * 40 + "1", "9" * 30 + " billion", "x" * 1500, "ab " * 60, "'" * 300],
    *["0000-00-00", "9999-12-31", "31/31/2023", "feb 29", "feb 29 2023", "fy00", "q0", "last 99999999 years", "top 0"],
    *["SELECT * FROM invoices", "'; DROP TABLE invoices; --", "/* */", "{0} %s ${x}", "<b>", "a.b.c", "[(*+?"],
]
ORDINARY = [
    *[
        "1",
        "2",
        "3",
        "10",
        "2.5",
        "-4",
        "50%",
        "$100",
        "5k",
        "3rd",
        "twice",
        "half",
        "2023",
        "2024",
        "Q1",
        "March",
        "5pm",
    ],
    *["last month", "this year", "ytd", "2023-06-01", "1/2/2023", "last 7 days", "weekends", "FY24", "'x'", ",", "by"],
]


def _phrases(value):
    if isinstance(value, str):
        return [value]
    return [phrase for each in (value.values() if isinstance(value, dict) else value) for phrase in _phrases(each)]


def schema_words(model):
    words = []
    for entity in model.entities.values():
        words += [entity.name, entity.words, f"{entity.words}s"] * 3
        for field in entity.fields.values():
            values = field.profile.common[:2] if field.profile and field.kind == "text" else ()
            words += [field.name, field.words, field.words.split()[0], *values]
    return words


def word_salad(random, names):
    """Words of the vocabulary and the schema in any order. Each kind of operator is as likely as any other."""
    kinds = [_phrases(kind) for kind in section("questions", "operators").values()]
    grammar = section("questions", "lists")["function"][:60]
    words = []
    for _ in range(random.choice([1, 2, 3, 3, 4, 4, 5, 6, 8, 12, 25])):
        pool = random.choices([names, random.choice(kinds), grammar, ORDINARY, ODD], [40, 30, 12, 15, 3])[0]
        words.append(random.choice(pool))
    return " ".join(words)


def any_characters(random):
    top = random.choice([0x7F, 0x24F, 0x33FF, 0xD7FF])
    return "".join(random.choice([" ", chr(random.randint(0, top))]) for _ in range(random.randint(1, 40)))
