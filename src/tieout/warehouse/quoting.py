"""Names and text inside SQL. Headings, cells and paths are the user's text."""


def identifier(*parts: str) -> str:
    """
    >>> print(identifier("retail", 'Size (")'))
    "retail"."Size ("")"
    """
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
