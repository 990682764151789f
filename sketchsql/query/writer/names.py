"""Identifiers, quoted where they must be, and aliases."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Container
from contextlib import closing
from functools import cache, lru_cache
from itertools import count

from sqlglot import exp

from sketchsql.query.writer.render import find_dialect
from sketchsql.query.writer.syntax import Sql

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SQLGLOT_KEYWORDS = frozenset(
    """
    any cross describe fetch for glob grant ilike inner lateral like outer qualify regexp revoke rlike
    rollback tablesample uncache xor
    """.split()  # noqa: SIM905
)
"""SQLite takes these as names, but sqlglot could not read our SQL back."""


def identifier(name: str, dialect: str) -> Sql:
    return exp.Identifier(this=name, quoted=_needs_quotes(name, dialect))


def unused(name: str, taken: Container[str]) -> str:
    """The name, numbered if need be. `taken` holds lower-case names."""
    numbered = (f"{name}{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in numbered if candidate.lower() not in taken)


@lru_cache(maxsize=20_000)
def _needs_quotes(name: str, dialect: str) -> bool:
    if not _WORD.fullmatch(name):
        return True
    if dialect == "sqlite":
        return name.lower() in _SQLGLOT_KEYWORDS or not _sqlite_reads_bare(name)
    return name.lower() in _reserved(dialect) or find_dialect(dialect).case_sensitive(name)


def _sqlite_reads_bare(word: str) -> bool:
    """SQLite lets most keywords serve as names, and Spider's scorer reads no quotes, so ask SQLite itself."""
    probe = f'WITH "{word}"("{word}") AS (SELECT 7) SELECT ({word}) FROM {word} WHERE {word}.{word} = 7'
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            return connection.execute(probe).fetchall() == [(7,)]
        except sqlite3.Error:
            return False


# What the engines that we run on reserve, beyond the words that sqlglot knows them to.
_ALSO_RESERVED = {
    "postgres": """
        authorization binary collation concurrently cross current_catalog current_date current_role
        current_schema current_time current_timestamp current_user freeze full grant ilike inner is isnull
        join left like localtime localtimestamp natural notnull outer overlaps right session_user similar
        system_user tablesample user verbose
    """,
    "duckdb": """
        anti asof at by columns describe generated glob lambda map pivot pivot_longer pivot_wider positional
        qualify semi show struct summarize try_cast unpack unpivot
    """,
    "mysql": """
        conversion current_role delete_domain_id do_domain_ids ignore_domain_ids master_demote_to_replica
        master_demote_to_slave offset page_checksum parse_vcol_expr portion ref_system_id returning
        sql_buffer_result sql_cache sql_no_cache stats_auto_recalc stats_persistent stats_sample_pages
        to_date vector
    """,
}


@cache
def _reserved(dialect: str) -> frozenset[str]:
    found = find_dialect(dialect)
    phrases = [
        *found.generator_class.RESERVED_KEYWORDS,
        *find_dialect("duckdb").generator_class.RESERVED_KEYWORDS,
    ]
    phrases += _ALSO_RESERVED.values()
    if dialect not in _ALSO_RESERVED:
        phrases += found.tokenizer_class.KEYWORDS
    return frozenset(word for phrase in phrases for word in phrase.lower().split())
