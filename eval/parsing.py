"""SQL text to the forms that the metrics compare. Memoised: training scores the same gold each epoch."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.errors import SqlglotError

from sketchsql.eval.blocks import Block, Term, children
from sketchsql.eval.names import Names
from sketchsql.eval.official import read_officially
from sketchsql.eval.reader import Reader, Unreadable
from sketchsql.eval.text import close_operators

MAX_SQL_LENGTH = 100_000
MAX_TERMS = 50_000
MAX_DEPTH = 60

# sqlglot logs each statement that it does not know, raw; the report counts those instead.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Parsed:
    block: Block | None = None
    """As SQL means it. None if it is not one readable SELECT."""
    official: Block | None = None
    """As Spider's official parser reads it. None if that parser cannot."""
    cause: str | None = None
    """Why `official` is None."""


@lru_cache(maxsize=32_768)
def parse(sql: str, names: Names, dialect_name: str = "sqlite") -> Parsed:
    if not sql.strip():
        return Parsed(cause="blank")
    if len(sql) > MAX_SQL_LENGTH:
        return Parsed(cause="too long")
    sql, dialect, block = close_operators(sql), Dialect.get_or_raise(dialect_name), None
    try:
        tokens = dialect.tokenize(sql)
        statements = dialect.parser(error_level=ErrorLevel.IMMEDIATE).parse(tokens, sql)
        trees = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
        if len(trees) != 1:
            return Parsed(cause="not one statement")
        block = _bounded(Reader(names).query(trees[0]))
        return Parsed(block, read_officially(sql, tokens, trees[0], names))
    except Unreadable as error:
        return Parsed(block, cause=str(error))
    except (SqlglotError, RecursionError, ValueError, ArithmeticError):
        return Parsed(block, cause="a syntax error")


def _bounded(block: Block) -> Block:
    """Aliases and WITH are expanded where they are used, so a short text can make a vast tree."""
    level: list[Term] = [block]
    room = MAX_TERMS
    for _ in range(MAX_DEPTH):
        level = list(islice(chain.from_iterable(map(children, level)), room))
        room -= len(level)
        if not room:
            break
        if not level:
            return block
    raise Unreadable("too long")
