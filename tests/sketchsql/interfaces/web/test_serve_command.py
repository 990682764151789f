import signal
import socket
import sys

import httpx
from click.testing import CliRunner

from sketchsql.interfaces.cli import main
from tests.launch import serve_command


def failure(*arguments):
    result = CliRunner().invoke(main, ["serve", *map(str, arguments)])
    assert result.exit_code == 2, result.output
    return result.stderr


def test_it_prints_a_link_with_its_token_logs_no_question_and_ends_on_ctrl_c(tmp_path):
    options = ("--allow-host", "data.example", "--pairs", tmp_path / "pairs.jsonl", "--max-rows", 2)
    with serve_command("demo", *options) as (process, link):
        address, _, token = link.partition("#token=")
        assert address.startswith("http://127.0.0.1:")
        body = {"question": "our secret", "sql": "SELECT name FROM products"}
        with httpx.Client(
            base_url=address, headers={"Host": "data.example"}, trust_env=False, timeout=120
        ) as http:
            assert http.post("/api/run", json=body).status_code == 401
            answer = http.post("/api/run", json=body, headers={"Authorization": f"Bearer {token}"}).json()
        assert len(answer["rows"]) == 2
        process.send_signal(signal.SIGINT)
        log = process.stderr.read()
        assert process.wait() == 0
    assert log.splitlines() == [
        f"Approved questions go to {tmp_path / 'pairs.jsonl'}",
        "Press Ctrl-C to stop.",
    ]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use." in failure("demo", "--port", port)


def test_a_missing_source_is_named(tmp_path):
    assert "gone.db does not exist" in failure(tmp_path / "gone.db", "--port", 0)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[serve]"' in failure("demo")
