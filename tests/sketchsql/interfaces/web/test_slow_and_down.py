"""A query that does not end, and a database that goes away."""

import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest

from sketchsql.interfaces.lanes import QUERIES_AT_ONCE
from tests.launch import PG_CTL, OwnPostgres

SLOW = "how many orders"
QUICK = "product names"
WAITING = "SELECT 1 FROM pg_locks WHERE NOT granted"


@pytest.fixture(scope="module")
def postgres():
    if not PG_CTL:
        pytest.skip("needs PostgreSQL's pg_ctl")
    with OwnPostgres() as server:
        server.execute("""
            CREATE TABLE products (id integer PRIMARY KEY, name text);
            CREATE TABLE orders (id integer PRIMARY KEY);
            INSERT INTO products VALUES (1, 'Tent');
            INSERT INTO orders VALUES (1), (2)""")
        yield server


def test_a_slow_query_holds_up_nobody(serve, postgres, wait_until):
    served = serve(postgres.url, timeout=120)
    served.post("ask", question=QUICK)
    with ThreadPoolExecutor() as pool, psycopg.connect(postgres.url) as blocker:
        blocker.execute("LOCK TABLE orders")
        slow = pool.submit(served.post, "ask", question=SLOW)
        wait_until(lambda: postgres.execute(WAITING))
        assert served.post("ask", question=QUICK).json()["rows"] == [["Tent"]]
        assert served.http.get("/api/health").status_code == 200
        assert not slow.done()
    assert slow.result().json()["rows"] == [[2]]


def test_the_first_question_after_a_restart_works(serve, postgres):
    served = serve(postgres.url)
    assert served.post("ask", question=QUICK).json()["rows"] == [["Tent"]]
    postgres.stop()
    postgres.start()
    assert served.post("ask", question=QUICK).json()["rows"] == [["Tent"]]


def test_a_database_that_is_down_is_reported_until_it_is_back(serve, postgres):
    served = serve(postgres.url)
    served.post("ask", question=QUICK)
    postgres.stop()
    try:
        replies = [served.post("ask", question=QUICK), served.http.get("/api/health")]
    finally:
        postgres.start()
    assert [reply.status_code for reply in replies] == [503, 503]
    assert not any(httpx.URL(postgres.url).password in reply.text for reply in replies)
    assert served.post("ask", question=QUICK).json()["rows"] == [["Tent"]]


def test_a_query_stops_at_its_time_limit(serve, endless):
    served = serve(timeout=0.05)
    endless(served)
    response = served.post("ask", question=SLOW)
    assert response.status_code == 504
    assert "0.05 seconds" in response.json()["error"]


def test_a_query_stops_when_its_client_leaves(serve, endless, wait_until):
    served = serve(timeout=600)
    running = endless(served)
    body = f'{{"question": "{SLOW}"}}'
    head = "POST /api/ask HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection(("127.0.0.1", served.http.base_url.port)) as client:
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(lambda: running)
    wait_until(lambda: not running)


def test_typing_works_with_every_query_slot_taken_and_stopping_frees_them(serve, endless, wait_until):
    served = serve(timeout=600)
    running = endless(served)
    with ThreadPoolExecutor(QUERIES_AT_ONCE) as pool:
        slow = [pool.submit(served.post, "ask", question=SLOW) for _ in range(QUERIES_AT_ONCE)]
        wait_until(lambda: len(running) == QUERIES_AT_ONCE)
        assert served.post("translate", question=QUICK).json()["status"] == "answered"
        served.stop()
    assert {future.result().json()["error"] for future in slow} == {"The query was cancelled."}
