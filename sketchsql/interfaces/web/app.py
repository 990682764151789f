"""The routes of the HTTP API and the page."""

import threading
from collections.abc import Iterator
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO

from anyio import create_task_group
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from sketchsql.interfaces.lanes import Lane, Work
from sketchsql.interfaces.schema_view import schema_json
from sketchsql.interfaces.web import messages
from sketchsql.interfaces.web.desk import Desk
from sketchsql.interfaces.web.examples import example_questions
from sketchsql.interfaces.web.guards import MAX_BODY_BYTES, Access, Guard
from sketchsql.interfaces.web.messages import Ask, Choice, Question, reply
from sketchsql.interfaces.web.problems import DESCRIBED, explain_failures

STATIC = Path(__file__).with_name("static")
EXPORTS_AT_ONCE = 4
_CHUNK_BYTES = 1 << 18


class Lanes:
    """Apart, so that neither a keystroke nor a question ever waits behind slower work."""

    def __init__(self) -> None:
        self.quick = Lane()
        self.queries = Lane()
        self.exports = Lane(EXPORTS_AT_ONCE)
        self.examples = Lane(1)

    def stop(self) -> None:
        for lane in vars(self).values():
            lane.stop()


def create_app(desk: Desk, access: Access, lanes: Lanes) -> ASGIApp:
    app = FastAPI(
        title="sketchsql",
        summary="English questions about one database.",
        version=version("sketchsql"),
        docs_url=None,  # both viewers load their scripts from the network
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    explain_failures(app)
    # This only declares the token in OpenAPI. Guard checks it.
    security = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    app.include_router(_api(desk, lanes), prefix="/api", responses=DESCRIBED, dependencies=security)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    return Guard(app, access)


def _api(desk: Desk, lanes: Lanes) -> APIRouter:
    api = APIRouter()
    connection = desk.connection
    described = cache(lambda: schema_json(connection.schema, connection.database.notes))
    examples_on: dict[date, list[str]] = {}

    def todays_examples(stop: threading.Event) -> Response:
        if (today := connection.today) not in examples_on:
            examples_on[today] = example_questions(connection, today, stop)
        return reply({"questions": examples_on[today]})

    @api.post("/ask", response_model=messages.Answer)
    async def ask(body: Ask, request: Request) -> Response:
        """Translate a question and run it, as `sketchsql ask --json` does. A refusal is an answer too."""
        return await _while_wanted(request, lanes.queries, lambda stop: reply(desk.ask(body, stop).to_json()))

    @api.post("/translate", response_model=messages.Answer)
    async def translate(body: Question) -> Response:
        """Translate a question without running it."""
        return await lanes.quick.run(lambda _: reply(connection.translate(body.question).to_json()))

    @api.post("/run", response_model=messages.Answer)
    async def run(body: Choice, request: Request) -> Response:
        """Run one of a question's readings, or corrected SQL."""
        return await _while_wanted(request, lanes.queries, lambda stop: reply(desk.run(body, stop).to_json()))

    @api.post("/preview", include_in_schema=False)
    async def preview(body: Question) -> Response:
        return await lanes.quick.run(lambda _: reply(desk.preview(body.question).to_json()))

    @api.post("/view", include_in_schema=False)
    async def view(body: Choice, request: Request) -> Response:
        return await _while_wanted(request, lanes.queries, lambda stop: reply(desk.view(body, stop)))

    @api.post("/csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
    async def csv(body: Choice, request: Request) -> Response:
        """All the rows, as CSV."""

        def export(stop: threading.Event) -> Response:
            headers = {"Content-Disposition": 'attachment; filename="answer.csv"'}
            return StreamingResponse(_chunks(desk.export(body, stop)), 200, headers, "text/csv")

        return await _while_wanted(request, lanes.exports, export)

    @api.post("/pairs", response_model=messages.Saved)
    async def save_pair(body: Choice) -> Response:
        """Save a question with its query, in the file that the server was started with."""
        return await lanes.quick.run(lambda _: reply({"pairs": desk.save(body)}))

    @api.get("/schema", response_model=messages.Schema)
    async def schema() -> Response:
        """The tables, columns, keys and roles, as `sketchsql schema --json` gives them."""
        return await lanes.quick.run(lambda _: reply(described()))

    @api.get("/examples", response_model=messages.Examples)
    async def examples() -> Response:
        """Questions made for this database, each checked to be answered rightly."""
        return await lanes.examples.run(todays_examples)

    @api.get("/health", response_model=messages.Health)
    async def health() -> Response:
        """Whether the server is up and the database answers."""
        await lanes.quick.run(lambda _: desk.check_health())
        return reply({"status": "ok"})

    return api


async def _while_wanted(request: Request, lane: Lane, work: Work[Response]) -> Response:
    """Stops the work if the client goes away."""
    response = Response(status_code=499)  # which nobody reads

    async def cancel_on_disconnect() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        tasks.cancel_scope.cancel()

    try:
        async with create_task_group() as tasks:
            tasks.start_soon(cancel_on_disconnect)
            response = await lane.run(work)
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    return response


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
