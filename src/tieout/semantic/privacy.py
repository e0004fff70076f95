"""Which columns hold what a hosted model must not see."""

from tieout.semantic.model import Field
from tieout.semantic.naming import split_name

# Such values are written in too many ways for a pattern to find them all.
_CONTACT_NAMES = ("phone", "telephone", "tel", "mobile", "fax", "email", "iban", "card number", "card no")


def is_sensitive(field: Field) -> bool:
    name = " ".join(split_name(field.name))
    name = name if name.endswith(_CONTACT_NAMES) else name.removesuffix(" number").removesuffix(" no")
    named = any(f" {name}".endswith(f" {each}") for each in _CONTACT_NAMES)
    return field.sensitive or (named and field.role != "flag" and field.kind in ("text", "integer"))
