"""Names and text inside SQL. Headings, cells and paths are the user's text."""

import re


def identifier(*parts: str) -> str:
    """
    >>> print(identifier("retail", 'Size (")'))
    "retail"."Size ("")"
    """
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def enum_labels(type_: str) -> list[str]:
    """
    >>> enum_labels("enum('minor','it''s bad')"), enum_labels("set('a')")
    (['minor', "it's bad"], [])
    """
    found = re.findall(r"'((?:[^']|'')*)'", type_) if re.fullmatch(r"(?is)enum\(.*\)", type_) else []
    return [label.replace("''", "'") for label in found]
