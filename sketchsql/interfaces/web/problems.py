"""Every failure as a status and one sentence."""

from __future__ import annotations

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from sketchsql.data.errors import QueryFailed, QueryTimeout, SketchSQLError, SourceError
from sketchsql.interfaces.web.guards import BODY_TOO_LARGE
from sketchsql.interfaces.web.messages import Problem, problem

_STATUSES = ((QueryTimeout, 504), (QueryFailed, 502), (SourceError, 503), (SketchSQLError, 400))
DESCRIBED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is malformed, past a limit or not allowed."},
    "5XX": {"model": Problem, "description": "The database is away, rejected the query or took too long."},
}


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(SketchSQLError)
    async def expected(_: Request, error: SketchSQLError) -> Response:
        return problem(next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid" or len(first["loc"]) < 2:
            return problem(400, 'The body must be a JSON object with a "question", sent as application/json.')
        return problem(400, f'"{first["loc"][1]}": {first["msg"]}.')

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        message = BODY_TOO_LARGE if error.status_code == 413 else f"{error.detail}."
        return problem(error.status_code, message, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem(500, "sketchsql failed on this request. The server's log has the cause.")
