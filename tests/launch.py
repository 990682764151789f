"""Starts the real programs that the tests, benchmarks/serving.py and docs/images/retake.py drive."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PG_CTL = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def serve_command(source, *options):
    """`sketchsql serve` on a free port of loopback. Gives its process and link, and ends with Ctrl-C."""
    command = [sys.executable, "-m", "sketchsql", "serve", str(source), "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            if not (link := re.match(r"Serving .* at (\S+)", first)):
                raise RuntimeError(first + process.stderr.read())
            yield process, link[1]
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


class OwnPostgres:
    """A throwaway server on loopback, which nothing else uses and so may be stopped."""

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="sketchsql-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        password = self._folder / "password"
        password.write_text(os.urandom(12).hex())
        if self._user:
            for path in (self._folder, password):
                shutil.chown(path, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://admin:{password.read_text()}@127.0.0.1:{self._port}/postgres"
        self._control(
            "init", "-o", "-U admin --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self._control("stop", "-m", "immediate", check=False)
        shutil.rmtree(self._folder)

    def start(self):
        settings = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._control("start", "-l", "log", "-o", settings)

    def stop(self):
        self._control("stop", "-m", "fast")

    def execute(self, sql):
        """With the right to write. Gives the first statement's rows, if it has any."""
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def _control(self, *arguments, check=True):
        command = [PG_CTL, "-D", "data", "-w", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)
