"""Database URLs, and keeping their passwords out of sight."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from sketchsql.data.errors import SourceError

if TYPE_CHECKING:
    from sqlalchemy import URL

# The password runs to the last "@", since people paste ones with "@", "/" or "?" unescaped.
_CREDENTIALS = re.compile(r"(?P<user>[\w+]+://[^:/]*):(?P<password>.*)(?P<place>@[^@]*)", re.DOTALL)
_OPTION_VALUE = re.compile(r"(?<=[?&]password=)[^&]*")


def without_password(text: str) -> str:
    """For text that was meant as a URL or a connection string, however it was mistyped."""
    text = re.sub(r"(?is)\b(\w*password|passwd|pwd)\s*=.*", r"\1=***", text)
    return re.sub(r"(?s):(?![/\\]).*@|(?<=\w):/(?!/).*@", ":***@", text)


def parse_url(text: str) -> URL:
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    text = _OPTION_VALUE.sub(lambda value: quote(unquote(value[0]), safe=""), text)
    try:
        if match := _CREDENTIALS.fullmatch(text):
            return make_url(match["user"] + match["place"]).set(password=unquote(match["password"]))
        return make_url(text)
    except (ArgumentError, ValueError):
        raise SourceError(
            "The URL is malformed. Write it as postgresql://user:password@host:port/database."
        ) from None
