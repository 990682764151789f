import dataclasses
from datetime import date

import pytest

from sketchsql.data.source import open_source
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.query import tree as q


@pytest.fixture(scope="session")
def shop():
    with open_source("demo") as database:
        yield database


@pytest.fixture(scope="session")
def shop_graph(shop):
    return KeyGraph(complete_schema(shop))


@pytest.fixture(scope="session")
def today():
    return date(2026, 6, 15)


def _outline(node):
    match node:
        case tuple():
            return f"[{', '.join(map(_outline, node))}]"
        case q.Column(table, name):
            return f"{table}.{name}"
        case q.Period(first, last):
            return f"{first}..{last}"
        case q.Text(value) | q.Number(value):
            return repr(value)
    if not dataclasses.is_dataclass(node):
        return str(node)
    fields = [
        ("" if field.default is dataclasses.MISSING else f"{field.name}=") + _outline(value)
        for field in dataclasses.fields(node)
        if (value := getattr(node, field.name)) != field.default
    ]
    return f"{type(node).__name__}({', '.join(fields)})"


@pytest.fixture(scope="session")
def outline():
    """A Query in the short notation of the case files: no defaults, and literals as themselves."""
    return _outline
