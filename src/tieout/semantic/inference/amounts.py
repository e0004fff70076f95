"""Which of a table's amounts a row is about, and whether that is revenue."""

from tieout.language.vocabulary import name_words, section
from tieout.semantic.inference.fields import is_money
from tieout.semantic.kinds import MONTHS
from tieout.semantic.model import Entity, Field

_MONTHS = frozenset(form for month in MONTHS for form in (month.lower(), month[:3].lower())) - {"may", "mar", "dec"}
_CARRIAGE = frozenset({"freight", "shipping", "delivery", "postage"})
_CARRIED = frozenset({"shipment", "delivery", "parcel", "load", "consignment", "freight", "container", "trip"})
_STEM = 5


def headline_measure(entity: Entity) -> str | None:
    if money_sides(entity):
        return None
    preferred, own = section("names", "lists")["headline"], _own_words(entity)

    def rank(field: Field) -> tuple[int, int]:
        words = field.words.split()
        plain = " ".join(word for word in words if word[:_STEM] not in own or word in preferred) or "amount"
        if plain in preferred:
            return 0, preferred.index(plain)
        if words[0] in ("net", "total") and len(words) == 2 and words[1] in ("charge", "charges", "pay", "cost"):
            return 1, -1
        return next(((1, at) for at, name in enumerate(preferred) if set(name.split()) <= set(words)), (2, 0))

    money = [field for field in _contenders(entity) if is_money(field) or rank(field)[0] == 0]
    money = [fee for fee in money if not any(_dwarfs(field, fee) for field in money)]
    best = min(money, key=lambda field: (rank(field), not is_whole_amount(field, entity)), default=None)
    return best.name if best and (rank(best)[0] < 2 or len(money) == 1) else None


def _dwarfs(amount: Field, fee: Field) -> bool:
    """A small fee beside an amount is charged on it."""
    large, small = (each.profile.high if each.profile else None for each in (amount, fee))
    named = amount.words.endswith("amount") and fee.words == "fee"
    return named and isinstance(large, int | float) and isinstance(small, int | float) and large > 3 * small


def is_whole_amount(field: Field, entity: Entity) -> bool:
    """Whether nothing in its name makes it one amount among others, as "advanced" or "recovered" would."""
    qualifiers = [word for word in field.words.split() if word not in name_words("whole_amount")]
    others = [word for word in qualifiers if word[:_STEM] not in _own_words(entity)]
    return not others or (others == qualifiers[-1:] and others[0] in name_words("headline") - {"fee"})


def is_contested(field: Field, entity: Entity) -> bool:
    """Whether another of the table's amounts could as well be its headline."""
    rivals = (each for each in _contenders(entity) if each is not field and is_money(each))
    return field.sql is None and not is_whole_amount(field, entity) and any(rivals)


def _own_words(entity: Entity) -> set[str]:
    """Their stems, so that a deduction's amount may be the "deducted" one."""
    return {word[:_STEM] for name in (entity.words, *entity.synonyms) for word in name.split()}


def _contenders(entity: Entity) -> list[Field]:
    """What it cost to send an order is not what the order was worth, and nor is its tip or its budget."""
    own = {word for name in (entity.words, *entity.synonyms) for word in name.split()}
    aside = name_words("planned") | (name_words("side_amounts") - own) | (frozenset() if own & _CARRIED else _CARRIAGE)
    return [
        field
        for field in entity.fields.values()
        if field.role == "measure" and field.additive
        if aside.isdisjoint(field.words.split()) and not names_a_month(field)
    ]


def money_sides(entity: Entity) -> tuple[Field, Field] | None:
    """A statement's columns for money in and money out."""
    amounts = [field for field in entity.fields.values() if field.role == "measure"]
    inward, outward = (
        next((field for field in amounts if field.words.startswith(tuple(name_words(side)))), None)
        for side in ("money_in", "money_out")
    )
    return (inward, outward) if inward and outward else None


def names_a_month(field: Field) -> bool:
    """Whether it is one of a run of columns, each for a month."""
    words = field.words.split()
    return len(words) > 1 and not _MONTHS.isdisjoint((words[0], words[-1]))


def revenue_field(entity: Entity) -> Field | None:
    """The headline amount, if this table records sales."""
    if entity.measure is None:
        return None
    field = entity.fields[entity.measure]
    words = {*field.words.split(), *entity.words.split(), *" ".join(entity.synonyms).split()}
    headings = {word for each in entity.fields.values() for word in each.words.split()}
    sold = words & (name_words("selling") | {"revenue", "sales"}) or {"product", "quantity"} <= headings
    sold = sold or (field.words in ("line total", "line amount") and {"supplier", "vendor"}.isdisjoint(headings))
    sold = sold or ({"quantity", "price", "customer"} <= headings and {"supplier", "vendor"}.isdisjoint(headings))
    return (
        field
        if sold
        and not (field.words == "line amount" and field.sql)
        and not {"cost", "fee", "refund", "freight", "tax", "balance"} & set(field.words.split())
        else None
    )
