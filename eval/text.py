"""The two edits that Spider's scorer makes to SQL text. Quoted text is left alone."""

import re

_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_SPACED_OPERATOR = re.compile(rf"({_QUOTED})|(?<=[<>!]) +(?==)")
_DISTINCT = re.compile(rf"({_QUOTED}|\bdistinct\s+(?:from|on)\b)|\bdistinct\b", re.IGNORECASE)


def close_operators(sql: str) -> str:
    """`> =` becomes `>=`, as systems that emit a token at a time need."""
    return _SPACED_OPERATOR.sub(r"\1", sql)


def without_distinct(sql: str) -> str:
    return _DISTINCT.sub(r"\1", sql)
