"""What the SQL behind a view, a routine or a generated column may read. It errs towards yes."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sketchsql.data.errors import SourceError

_ROWS_ARE_VALUES = ("duckdb", "postgres")


@dataclass(frozen=True)
class Definitions:
    """The default namespace is None. So is SQL that the account may not see."""

    dialect: str = "sqlite"
    views: Sequence[tuple[str | None, str, str | None]] = ()
    """The namespace, name and SQL of each thing whose rows come from other tables."""
    routines: Sequence[tuple[str, str | None]] = ()
    """The name and body of each function or macro."""
    generated: Sequence[tuple[str | None, str, str, str]] = ()
    """The namespace, table, name and expression of each generated column."""


def mentions(sql: str, name: str) -> bool:
    written = re.sub(r"""["'`\]]""", r"\g<0>{1,2}", re.escape(name))  # quoting doubles these
    return bool(re.search(rf"(?<!\w){written}(?!\w)", sql, re.IGNORECASE))


@lru_cache(maxsize=1024)
def reads_unnamed_columns(sql: str, dialect: str) -> bool:
    """Whether it takes columns by `*`, by position, by pattern or as a whole row, or cannot be parsed."""
    from sqlglot import exp, parse_one
    from sqlglot.errors import SqlglotError

    try:
        with quiet_parser():
            tree = parse_one(sql, read=dialect)
    except (SqlglotError, RecursionError):
        return True
    tables = list(tree.find_all(exp.Table))
    rows = {table.alias_or_name.lower() for table in tables} if dialect in _ROWS_ARE_VALUES else set()
    return bool(
        not tree.find(exp.Select)
        or tree.find(exp.Command, exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Summarize)
        or any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
        or any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
        or any(table.alias_column_names for table in tables)
        or any(column.name.lower() in rows for column in tree.find_all(exp.Column))
    )


def generated_columns(create_table: str, dialect: str) -> Iterator[tuple[str, str]]:
    """The name and expression of each. Tokens suffice, and survive syntax that the parser does not know."""
    if not mentions(create_table, "AS"):
        return
    from sqlglot import TokenType, tokenize
    from sqlglot.errors import TokenError

    try:
        tokens = tokenize(create_table, dialect)
    except TokenError:
        raise SourceError(f'Cannot tell what is computed from what in "{create_table[:60]}".') from None
    depth, name, start = 0, "", 0
    for token, following in pairwise(tokens):
        depth += (token.token_type is TokenType.L_PAREN) - (token.token_type is TokenType.R_PAREN)
        if depth != 1:
            continue
        if token.token_type in (TokenType.L_PAREN, TokenType.COMMA):
            name = following.text
        elif token.token_type is TokenType.ALIAS:
            start = following.start
        elif token.token_type is TokenType.R_PAREN and start:
            yield name, create_table[start : token.end + 1]
            start = 0


@contextmanager
def quiet_parser() -> Iterator[None]:
    """sqlglot logs each statement that it gives up on, which we deal with ourselves."""
    logger = logging.getLogger("sqlglot")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
