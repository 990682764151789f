"""The MCP server, through the SDK's own client."""

import sys
import threading

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

import sketchsql
from sketchsql.data.hints import Hints
from sketchsql.interfaces import mcp_server
from sketchsql.interfaces.cli import main


@pytest.fixture(scope="module")
def demo():
    with sketchsql.connect("demo", hints=Hints(hidden=frozenset({("customers", "email")}))) as connection:
        yield connection


@pytest.fixture
def call(demo):
    async def call_tool(tool, arguments):
        async with Client(mcp_server.create_server(demo, timeout=60)) as client:
            return await client.call_tool(tool, arguments)

    return lambda tool, **arguments: anyio.run(call_tool, tool, arguments)


def test_the_command_serves_read_only_tools_over_stdio(demo):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "sketchsql", "mcp", "demo"], env={"SKETCHSQL_CACHE_DIR": "off"}
    )

    async def session():
        async with Client(command) as client:
            return (
                (await client.list_tools()).tools,
                await client.call_tool("ask", {"question": ""}),
                await client.call_tool("ask", {"question": "How many customers are there?"}),
            )

    tools, failure, answer = anyio.run(session)
    assert [tool.name for tool in tools] == ["ask", "describe_schema", "find_value", "join_path"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert failure.is_error
    assert answer.structured_content["rows"] == [
        [*demo.database.run("SELECT count(*) FROM customers").rows[0]]
    ]


def test_ask_gives_what_the_python_api_does(call, demo):
    question = "List the names of all products."
    answer = call("ask", question=question, max_rows=3).structured_content
    assert answer == demo.ask(question, max_rows=3).to_json()
    assert answer["truncated"]


def test_a_refusal_is_a_result(call):
    result = call("ask", question="delete all the orders")
    assert (result.is_error, result.structured_content["status"]) == (False, "refused")


def test_cancelling_a_call_stops_its_query_and_holds_up_no_other(demo, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(question, cancel, **_):
        started.set()
        if cancel.wait(60):
            stopped.set()

    async def session():
        async with Client(mcp_server.create_server(demo, timeout=60)) as client:
            async with anyio.create_task_group() as calls:
                calls.start_soon(client.call_tool, "ask", {"question": "slow"})
                await anyio.to_thread.run_sync(started.wait, 60)
                assert not (await client.call_tool("describe_schema", {})).is_error
                assert not stopped.is_set()
                calls.cancel_scope.cancel()
            return await anyio.to_thread.run_sync(stopped.wait, 60)

    monkeypatch.setattr(demo, "ask", endless)
    assert anyio.run(session)


def test_describe_schema(call, monkeypatch):
    whole = call("describe_schema").content[0].text
    assert "-> cities.city_id" in whole
    assert "email" not in whole
    one = call("describe_schema", tables=["Manager"]).content[0].text
    assert "salary" in one
    assert "stock" not in one
    monkeypatch.setattr(mcp_server, "MOST_DESCRIBED_COLUMNS", 10)
    names = call("describe_schema").content[0].text
    assert "employees" in names
    assert "salary" not in names


def test_find_value(call):
    assert call("find_value", value="montreal").structured_content["found"] == [
        {"words": "montreal", "table": "cities", "column": "name", "value": "Montréal", "match": "exact"}
    ]
    best = call("find_value", value="Fleece Hodie").structured_content["found"][0]
    assert (best["value"], best["match"]) == ("Fleece Hoodie", "similar")
    assert call("find_value", value="zorblat").structured_content["found"] == []


def test_a_hidden_value_is_not_found(call):
    with sketchsql.connect("demo") as whole:
        (email,) = whole.database.run("SELECT min(email) FROM customers").rows[0]
        assert "email" in [place["column"] for place in mcp_server._places(whole, email)]
    assert "email" not in [
        place["column"] for place in call("find_value", value=email).structured_content["found"]
    ]


def test_join_path_gives_a_clause_that_runs(call, demo):
    path = call("join_path", tables=["customers", "products"]).structured_content
    assert path["tables"] == ["customers", "orders", "order_items", "products"]
    assert len(path["joins"]) == 3
    run = demo.database.run
    assert run(f"SELECT count(*) {path['sql']}").rows == run("SELECT count(*) FROM order_items").rows


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("ask", {"question": "x" * 1001}, "limit is 1,000"),
        ("ask", {"question": "orders", "max_rows": 1001}, "1000"),
        ("describe_schema", {"tables": ["custmers"]}, "customers"),
        ("find_value", {"value": " "}, "empty"),
        ("join_path", {"tables": ["orders", "prodcts"]}, "products"),
        ("join_path", {"tables": []}, "at least one"),
    ],
)
def test_bad_arguments_are_explained(call, tool, arguments, message):
    result = call(tool, **arguments)
    assert result.is_error
    assert message in result.content[0].text


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = CliRunner().invoke(main, ["mcp", "demo"])
    assert result.exit_code == 2
    assert 'pip install ".[mcp]"' in result.stderr
