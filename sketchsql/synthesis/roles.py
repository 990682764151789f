"""Filters on the parts that like things play in a row: a flight's origin and destination, a match's teams."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

from sketchsql.query import tree as q
from sketchsql.query.logic import every
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import Filter, equals, one_named, worded
from sketchsql.synthesis.lexicon import ROLE_PHRASES
from sketchsql.synthesis.things import Thing

Role = Thing | Field
"""A parent, or a text column that stands in for one."""


@dataclass(frozen=True)
class _Played:
    condition: q.Condition
    role: str
    name: str
    directed: str | None
    """The name with a word that implies the role: "from Leeds"."""


def _are_counterparts(one: Role, other: Role) -> bool:
    if isinstance(one, Thing) and isinstance(other, Thing):
        return (one.table.role_of or one.table.name) == (other.table.role_of or other.table.name)
    if isinstance(one, Field) and isinstance(other, Field):
        return one.shares_values_with(other) and bool(_phrases(one) and _phrases(other))
    return False


def _phrases(role: Role) -> list[str]:
    words = role.noun.split() if isinstance(role, Thing) else role.words
    return next((ROLE_PHRASES[word] for word in words if word in ROLE_PHRASES), [])


def _counterparts(author: Author, thing: Thing) -> tuple[Role, Role]:
    roles: list[Role] = [a.thing for a in thing.ancestors if len(a.path) == 1 and a.thing.name_fields]
    roles += thing.of_kind(Kind.CATEGORY, Kind.TEXT)
    return author.pick([pair for pair in permutations(roles, 2) if _are_counterparts(*pair)])


def _played(author: Author, thing: Thing, role: Role) -> _Played:
    if isinstance(role, Thing):
        (condition, name), noun = one_named(author, role), author.noun(role)
    else:
        cell = author.cell(role)
        condition, name, noun = equals(role, cell), author.typed(cell), author.name(role, thing)
    phrases = _phrases(role)
    return _Played(condition, noun, name, f"{author.pick(phrases)} {name}" if phrases else None)


def by_one_role(author: Author, thing: Thing) -> Filter:
    one = _played(author, thing, _counterparts(author, thing)[0])
    return worded(author, "role", one.condition, parent=one.role, name=one.name, directed=one.directed)


def by_two_roles(author: Author, thing: Thing) -> Filter:
    """Each with its own value, in either order: "from Leeds to Porto", "to Porto from Leeds"."""
    a, b = (_played(author, thing, role) for role in _counterparts(author, thing))
    require(a.name.lower() != b.name.lower())
    slots = {"a": a.name, "b": b.name, "role_a": a.role, "role_b": b.role}
    condition = every([a.condition, b.condition])
    return worded(author, "roles", condition, directed_a=a.directed, directed_b=b.directed, **slots)
