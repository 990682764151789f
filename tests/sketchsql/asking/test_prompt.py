"""The prompt, and Ctrl-C, through a real terminal."""

import json
import os
import stat
import sys
import time
from pathlib import Path

import pexpect
import pytest

from tests.sketchsql.asking.scripted import SHOP

SLOW = """
CREATE TABLE visits (customer_id INTEGER REFERENCES customers, minutes INTEGER);
CREATE TABLE calls (customer_id INTEGER REFERENCES customers, seconds INTEGER);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
INSERT INTO visits SELECT 1, i % 50 FROM n;
INSERT INTO calls SELECT * FROM visits;
"""
SCRIPT = {
    "customers in Lisbon": "SELECT name FROM customers WHERE city = 'Lisbon'",
    "customers": [("SELECT name FROM customers", 0.4), ("SELECT count(*) FROM customers", 0.35)],
    "highest minutes times seconds": "SELECT max(minutes * seconds) FROM visits "
    "JOIN customers USING (customer_id) JOIN calls ON calls.customer_id = customers.customer_id",
}
UP = "\x1b[A"


@pytest.fixture
def terminal(make_database, tmp_path):
    source, children = make_database(SHOP + SLOW), []
    environment = os.environ | {
        "SCRIPT": json.dumps(SCRIPT),
        "SKETCHSQL_CACHE_DIR": str(tmp_path),
        "TERM": "xterm",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }

    def start(*arguments):
        command = [str(Path(__file__).with_name("scripted.py")), "ask", str(source), *arguments]
        children.append(pexpect.spawn(sys.executable, command, env=environment, encoding="utf-8", timeout=45))
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)


def enter(child, keys, *expected):
    child.expect("shop>")
    child.send(keys)
    for text in expected:
        child.expect_exact(text)


def finish(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_a_session_with_completion_readings_errors_and_history(terminal, tmp_path):
    child = terminal()
    enter(child, "custome\t", "customers")
    child.send("\x03")
    child.expect("Stopped")
    enter(child, "customers\r", "Unsure", "Ben Okafor", "2. number of customers")
    enter(child, "2\r", "customers_count", "(1 row)")
    enter(child, "9\r", "no reading 9")
    enter(child, "delete all orders\r", "Refused")
    enter(child, "schema\r", "signup_date")
    enter(child, "customers in lis\t", "Lisbon")
    child.send("\r")
    child.expect_exact("(2 rows)")
    enter(child, "\x04")
    assert finish(child) == 0
    (history,) = tmp_path.rglob("history-*")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    assert "customers in Lisbon" in history.read_text()


def test_ctrl_c_stops_the_query_and_not_the_program(terminal):
    child = terminal("--csv")
    enter(child, "customers in Lisbon\r", "Why Not Ltd")
    enter(child, "highest minutes times seconds\r", "Reading:")
    time.sleep(0.3)  # either side of the query's start is a fair moment; this makes it the far side
    child.sendintr()
    child.expect("Stopped")
    enter(child, "")
    time.sleep(0.3)  # the history loads after the prompt is drawn
    child.send(f"{UP}{UP}\r")
    child.expect("Why Not Ltd")
    enter(child, "exit\r")
    assert finish(child) == 0


def test_ctrl_c_on_one_question_is_not_taken_for_a_refusal(terminal):
    child = terminal("highest minutes times seconds", "--csv")
    child.expect("Reading:")
    child.sendintr()
    assert finish(child) == 130
    assert "Traceback" not in child.before
