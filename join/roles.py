"""Roles: named copies of a table, so that choosing tables also chooses between keys."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import ForeignKey, Schema
from sketchsql.join.keys import is_mirrored
from sketchsql.join.naming import KEY_WORDS, stems

MAX_ROLES_PER_TABLE = 8


def with_roles(schema: Schema) -> Schema:
    """Add a role for each self-reference, and for each key that is not the only one between two tables.

    Keys that give a table the same name share one role, so `created_by` on 500 tables makes one copy.
    The keys to the table itself stay, and the copies come last.
    """
    keys_by_role: dict[tuple[str, tuple[str, ...]], list[ForeignKey]] = {}
    for key in _keys_needing_a_role(schema):
        keys = keys_by_role.setdefault((key.target, _role_words(key)), [])
        if any(other.table == key.table for other in keys):
            keys = keys_by_role.setdefault((key.target, key.columns), [])
        keys.append(key)

    tables, foreign_keys = list(schema.tables), list(schema.foreign_keys)
    taken = {stems(table.name) for table in tables}
    copies: Counter[str] = Counter()
    for (target, _), keys in keys_by_role.items():
        copies[target] += 1
        if copies[target] > MAX_ROLES_PER_TABLE:
            continue
        name = _free_name(keys[0], taken)
        taken.add(stems(name))
        original = schema.table(target)
        columns = tuple(column for column in original.columns if column.definition is None)
        stored_name = original.stored_name or original.name
        tables.append(
            replace(
                original,
                name=name,
                columns=columns,
                role_of=target,
                stored_name=stored_name,
                label=None,
                synonyms=(),
            )
        )
        foreign_keys += (replace(key, target=name) for key in keys)
    return replace(schema, tables=tuple(tables), foreign_keys=tuple(foreign_keys))


def _keys_needing_a_role(schema: Schema) -> list[ForeignKey]:
    between: dict[frozenset[str], list[ForeignKey]] = {}
    for key in schema.foreign_keys:
        keys = between.setdefault(frozenset((key.table, key.target)), [])
        if not is_mirrored(key, keys):
            keys.append(key)
    needing = []
    for tables, keys in between.items():
        if len(tables) == 1:
            needing += keys
        elif len(keys) > 1:
            # Beside `approver_id`, `user_id` already means the users table itself.
            plain = next((key for key in keys if not qualifier(key)), None)
            needing += (key for key in keys if plain is None or key.table != plain.table or qualifier(key))
    return needing


def _own_words(key: ForeignKey) -> tuple[str, ...]:
    """The words of the key's columns, without those that only say that it is a key."""
    differing = [a for a, b in zip(key.columns, key.target_columns, strict=True) if a.lower() != b.lower()]
    column_words = split_identifier((differing or key.columns)[-1])
    return tuple(word for word in column_words if word not in KEY_WORDS) or column_words


def qualifier(key: ForeignKey) -> set[str]:
    """What the key's name says beyond naming its target."""
    target = {stem for name in (key.target, *key.target_columns) for stem in stems(name)}
    return set(stems(" ".join(_own_words(key)))) - target - KEY_WORDS


def _role_words(key: ForeignKey) -> tuple[str, ...]:
    if not qualifier(key):
        return ("related", *stems(key.target))
    own = _own_words(key)
    if stems(" ".join(own)) == ("report", "to"):
        return ("manager",)
    # "src_apid" refers to airports.apid, so its "ap" stands for the table.
    if len(own) > 1 and own[-1] in stems(key.target_columns[-1]) and own[-1] not in stems(key.target):
        return (*own[:-1], *stems(key.target))
    return own


def _free_name(key: ForeignKey, taken: set[tuple[str, ...]]) -> str:
    own = _role_words(key)
    options = [own, (*own, *stems(key.target)), (*stems(key.table), *own)]
    options += [(*own, str(number)) for number in range(2, len(taken) + 3)]
    return next(name for option in options if stems(name := " ".join(option)) not in taken)
