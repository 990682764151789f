"""Picks the statements that define a schema out of a script, passing quickly over a dump's rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

_DIALECT_SIGNS = {
    "tsql": r"(?im)^GO\s*$|\[dbo\]|\bIDENTITY\s*\(\s*\d+\s*,|\bnvarchar\s*\(max\)|\b(non)?clustered\b",
    "oracle": r"(?i)\bN?VARCHAR2\b",
    "snowflake": r"(?i)\btimestamp_[nl]tz\b|\bnumber\s*\(38\s*,\s*0\)",
    "bigquery": r"(?i)\b(int64|float64)\b",
    "clickhouse": r"\bMergeTree\b|\bNullable\(",
    "sqlite": r"(?im)\bAUTOINCREMENT\b|^PRAGMA\b|\bWITHOUT ROWID\b|\bTABLE (IF NOT EXISTS )?\[",
    "mysql": r"(?i)\bAUTO_INCREMENT\b|\bENGINE\s*=|\bTABLE (IF NOT EXISTS )?`|^/\*!",
    "postgres": r"(?im)\b(big)?serial\b|::|\btimestamptz\b|\bjsonb\b|\bcharacter varying\b|^\\c|\bOWNER TO\b"
    r"|\bAS IDENTITY\b|\bpublic\.|PostgreSQL",
}
_HEAD_CHARACTERS = 200_000
_COMMENT = r"--[^\n]*|/\*.*?\*/|^\\[^\n]*|^#[^\n]*"
_QUOTED = r"""{string}|"[^"]*"|`[^`]*`|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"""
_PLAIN_STRING, _ESCAPED_STRING = r"'[^']*'", r"'(?:[^'\\]++|\\.)*+'"
_END = r";|^GO[ \t\r]*$|^/[ \t\r]*$|^(?=CREATE\s+TABLE\b)|\Z"
_DEFINITION = re.compile(
    r"(?is)CREATE\s+(?:[^\s(]+\s+){0,10}?(TABLE|VIEW|INDEX|DOMAIN)\b|(ALTER|DROP)\s+(TABLE|VIEW)\b"
)
_PROGRAM = re.compile(r"(?i)\b(FUNCTION|PROCEDURE|TRIGGER|TYPE|TEMP|TEMPORARY)\s")


def guess_dialect(script: str) -> str:
    head = script[:_HEAD_CHARACTERS]
    return next((name for name, signs in _DIALECT_SIGNS.items() if re.search(signs, head)), "sqlite")


def definitions(script: str, dialect: str) -> Iterator[tuple[int, str]]:
    """Each statement that creates, alters or drops a table, view, index or domain, with its line number."""
    if dialect == "mysql":  # mysqldump wraps its views in comments that the server runs
        script = re.sub(r"(?s)/\*!500\d\d (.*?)\*/", r"\1", script)
    string = _ESCAPED_STRING if dialect == "mysql" else f"(?<=\\bE){_ESCAPED_STRING}|{_PLAIN_STRING}"
    skip = re.compile(rf"(?:[\s;]+|{_COMMENT}|^GO\b|^/)*+", re.DOTALL | re.MULTILINE)
    piece = rf"{_COMMENT}|{_QUOTED.format(string=string)}|(?!{_END})(?:[^-/'\"`$;\n]++|.)"
    body = re.compile(rf".(?:{piece})*+", re.DOTALL | re.MULTILINE)
    position, line, counted = 0, 1, 0
    while (start := _end_of(skip, script, position)) < len(script):
        position = _end_of(body, script, start)
        if (kind := _DEFINITION.match(script, start, position)) and not _PROGRAM.search(kind[0]):
            line, counted = line + script.count("\n", counted, start), start
            yield line, script[start:position]
        elif script.startswith("COPY ", start) and script[start:position].lower().endswith("stdin"):
            end = script.find("\n\\.", position)
            position = len(script) if end < 0 else end + 3


def _end_of(pattern: re.Pattern[str], script: str, position: int) -> int:
    match = pattern.match(script, position)
    return match.end() if match else position
