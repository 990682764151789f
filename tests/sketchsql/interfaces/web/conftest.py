import math
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass

import httpx
import pytest

import sketchsql
from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.interfaces.web.desk import Desk
from sketchsql.interfaces.web.guards import Access
from sketchsql.interfaces.web.pairs import PairFile
from sketchsql.interfaces.web.server import WebServer, address_of, listen
from sketchsql.query.reader import read_sql

SCRIPT = {
    "how many orders": ["SELECT count(*) FROM orders"],
    "product names": ["SELECT name FROM products"],
    "name and weight of products": ["SELECT name, weight_kg FROM products"],
    "number of orders by status": ["SELECT status, count(*) FROM orders GROUP BY status"],
    "number of customers in France": [
        "SELECT count(*) FROM customers JOIN cities USING (city_id) WHERE country = 'France'"
    ],
    "🙂 zorblat products in Cooking": [
        "SELECT products.name FROM products JOIN categories USING (category_id) "
        "WHERE categories.name = 'Cooking'"
    ],
    "average of products": ["SELECT avg(price) FROM products", "SELECT avg(stock) FROM products"],
}


class Scripted:
    """A parser that looks each question up. Of one with several readings, it is unsure."""

    use_labels = False

    def __init__(self, script):
        self._script = script

    def parse(self, linking, context):
        readings = self._script.get(linking.question.strip())
        answerable = 0.999 if readings else 0.0
        readings = readings or [f"SELECT count(*) FROM {context.schema.tables[0].name}"]
        share = math.log(0.999 if len(readings) == 1 else 0.2)
        queries = [read_sql(sql, context.graph) for sql in readings]
        return Parse(tuple(ScoredQuery(q, share - at / 100) for at, q in enumerate(queries)), answerable)


@dataclass
class Served:
    url: str
    http: httpx.Client
    desk: Desk
    server: WebServer
    thread: threading.Thread

    def post(self, path, /, **body):
        return self.http.post(f"/api/{path}", json=body)

    def stop(self):
        self.server.should_exit = True
        self.thread.join()


def _wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def _serve(cleanup, folder, source="demo", script=SCRIPT, token=None, hints=None, **limits):
    connection = cleanup.enter_context(
        sketchsql.connect(source, model=Scripted(script), hints=hints, today="2026-06-15")
    )
    desk = Desk(connection, PairFile(folder / "saved" / "pairs.jsonl"), **limits)
    listener = cleanup.enter_context(listen("127.0.0.1", 0))
    server = WebServer(desk, Access(token))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    url = address_of(listener)
    http = cleanup.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))
    served = Served(url, http, desk, server, thread)
    cleanup.callback(served.stop)
    _wait_until(lambda: server.started)
    return served


@pytest.fixture
def serve(tmp_path):
    """Starts a real server on loopback, with a scripted parser."""
    with ExitStack() as cleanup:
        yield lambda *arguments, **options: _serve(cleanup, tmp_path, *arguments, **options)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with ExitStack() as cleanup:
        yield _serve(cleanup, tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="session")
def scripted():
    return Scripted


@pytest.fixture(scope="session")
def wait_until():
    return _wait_until


@pytest.fixture
def endless():
    """Makes a server's queries about orders run until stopped. Gives the list of those now running."""

    def patch(served):
        database, running = served.desk.connection.database, []
        run = database.run
        forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"

        def slowly(sql, **limits):
            if "orders" not in sql or "cancel" not in limits:
                return run(sql, **limits)
            running.append(sql)
            try:
                limits["cancel"].wait(limits["timeout"])  # spares the CPU
                return run(forever, **limits)
            finally:
                running.pop()

        database.run = slowly
        return running

    return patch
