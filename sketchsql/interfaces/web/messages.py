"""What the HTTP API takes and gives."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from sketchsql.asking.answer import Match, Status


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    question: str = Field(examples=["How many orders were there in 2025?"])


class Ask(Question):
    max_rows: int | None = Field(None, ge=0, description="At most the server's limit, which is the default.")


class Choice(Question):
    """A question with one of its readings, or with corrected SQL. With neither, its best reading."""

    reading: str | None = Field(None, description="The `reading` of an answer or of an alternative.")
    sql: str | None = Field(None, description="One SELECT. It is parsed and rewritten, never run as typed.")


# Replies are written by Answer.to_json and its like. These classes describe them for OpenAPI.


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Alternative(Reply):
    reading: str
    sql: str


class Key(Reply):
    table: str
    columns: list[str]
    target: str
    target_columns: list[str]
    inferred: bool


class Answer(Reply):
    question: str
    status: Status
    confidence: float
    sql: str | None
    plain_sql: str | None = Field(description="The best candidate, with bare joins and no safety rewrites.")
    reading: str | None = Field(description="The query in English.")
    columns: list[str]
    rows: list[list[Any]] | None = Field(description="Null if the query was not run.")
    truncated: bool
    notes: list[str] = Field(description="For a refusal, the first gives the reason.")
    alternatives: list[Alternative]
    matches: list[Match]
    tables: list[str]
    joins: list[Key]


class Schema(Reply):
    name: str
    tables: list[dict[str, Any]]
    foreign_keys: list[Key]
    roles: list[dict[str, Any]]
    notes: list[str]


class Examples(Reply):
    questions: list[str]


class Saved(Reply):
    pairs: int = Field(description="How many the file now holds.")


class Health(Reply):
    status: Literal["ok"]


class Problem(Reply):
    error: str


def reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, since a message may quote half of a surrogate pair, which UTF-8 cannot carry.
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message}, status, headers)
