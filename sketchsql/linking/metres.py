"""Whether "300m" is a length or 300 million."""

from __future__ import annotations

from collections.abc import Sequence

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import Column, ColumnType, Schema
from sketchsql.linking.links import NameLink
from sketchsql.linking.numbers import Amount, digits_and_suffix, plain_number
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q

_LENGTH_WORDS = frozenset(
    "length height width depth thickness distance elevation altitude diameter m mm metres meters".split()  # noqa: SIM905
)


def as_meant(amount: Amount, sentence: Sentence, names: Sequence[NameLink], schema: Schema) -> Amount:
    """The numeric column that is named nearest decides; failing one, the tables that are named."""
    typed = digits_and_suffix(sentence.lower[amount.start])
    if not typed or typed[1] not in ("m", "mm"):
        return amount
    columns = [
        schema.column(link.target.table, link.target.name)
        for link in sorted(names, key=lambda link: max(link.start - amount.end, amount.start - link.end))
        if isinstance(link.target, q.Column)
    ]
    meant = [*filter(_is_quantity, columns)][:1] or [
        column for link in names for column in schema.table(link.target.table).columns if _is_quantity(column)
    ]
    if all(_LENGTH_WORDS.isdisjoint(split_identifier(column.name)) for column in meant):
        return amount
    return amount._replace(value=plain_number(typed[0]))


def _is_quantity(column: Column) -> bool:
    return column.type is ColumnType.NUMBER and split_identifier(column.name)[-1] != "id"
