"""How `sketchsql serve` performs on loopback: python benchmarks/serving.py [PART...] [--seconds N]

overhead   the median of POST /api/ask against the Python API's, on the same questions
keystroke  from a key going down in Chromium to the frame that shows its reading
clients    32 clients at once: errors, wrong answers, questions a second and the server's memory
database   on a throwaway PostgreSQL server: other questions during a blocked one, then a restart

It exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import date
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

import psutil

import sketchsql
from sketchsql.synthesis import synthesize

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from launch import OwnPostgres, chromium, serve_command

TODAY = date(2026, 6, 15)
CLIENTS = 32
MOST_ADDED_MS = 5
MOST_KEYSTROKE_MS = 100
MOST_GROWTH = 0.05
"""Of memory, from the second quarter of the run to the last. The first is for warming up."""
ROUNDS = 3
WATCH_KEYS = """() => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    addEventListener("keydown", (key) => {
        window.latency = new Promise((done) => {
            new MutationObserver(async (_, observer) => {
                observer.disconnect();
                await painted();
                done(performance.now() - key.timeStamp);
            }).observe(document.getElementById("status"), { childList: true });
            setTimeout(done, 10000, 10000);
        });
    });
}"""


class Client:
    """One kept-alive connection."""

    def __init__(self, link: str) -> None:
        self._http = HTTPConnection(urlsplit(link).netloc, timeout=120)

    def ask(self, question: str) -> dict[str, Any]:
        body = json.dumps({"question": question}).encode()
        self._http.request("POST", "/api/ask", body, {"Content-Type": "application/json"})
        answer: dict[str, Any] = json.load(self._http.getresponse())
        return answer

    def close(self) -> None:
        self._http.close()


def milliseconds(ask: Callable[[str], object], questions: Sequence[str]) -> list[float]:
    times = []
    for question in questions:
        started = time.perf_counter()
        ask(question)
        times.append((time.perf_counter() - started) * 1000)
    return times


def spread(times: Sequence[float]) -> str:
    high = quantiles(times, n=20, method="inclusive")[-1]
    return f"median {median(times):.1f} ms, 95th percentile {high:.1f} ms, longest {max(times):.1f} ms"


def overhead(demo: sketchsql.Connection, link: str, questions: list[str]) -> bool:
    direct, served = [], []
    for round_ in range(ROUNDS + 1):  # in turns, so that a drift in the machine's speed hits both
        with closing(Client(link)) as client:
            over_http = milliseconds(client.ask, questions)
        in_python = milliseconds(demo.ask, questions)
        if round_:  # the first warms both up
            direct += in_python
            served += over_http
    added = median(served) - median(direct)
    print(f"Python API: {spread(direct)}\nHTTP: {spread(served)}")
    print(f"HTTP adds {added:.1f} ms to the median, over {len(served)} questions")
    return added <= MOST_ADDED_MS


def keystroke(link: str, questions: list[str]) -> bool:
    times = []
    with chromium() as browser:
        page = browser.new_page()
        page.goto(link, timeout=0)
        page.locator("#examples .faint").wait_for(state="hidden", timeout=0)
        page.evaluate(WATCH_KEYS)
        for question in questions:
            page.fill("#question", "")
            for key in question.encode("ascii", "ignore").decode():  # only these have a key to press
                page.keyboard.press(key)
                times.append(page.evaluate("() => window.latency"))
    late = sum(taken > MOST_KEYSTROKE_MS for taken in times)
    print(f"{len(times)} keystrokes: {spread(times)}; {late} over {MOST_KEYSTROKE_MS} ms")
    return late == 0


def clients(demo: sketchsql.Connection, link: str, pid: int, questions: list[str], seconds: float) -> bool:
    expected = {question: json.loads(json.dumps(demo.ask(question).to_json())) for question in questions}
    server, memory, times = psutil.Process(pid), [], []
    started = time.monotonic()

    def keep_asking(own: list[str]) -> Counter[str]:
        outcomes: Counter[str] = Counter()
        with closing(Client(link)) as client:
            for question in cycle(own):
                if (sent := time.monotonic()) > started + seconds:
                    break
                try:
                    answer = client.ask(question)
                except (OSError, HTTPException, ValueError):
                    answer = {"error": None}
                    client.close()
                times.append((time.monotonic() - sent) * 1000)
                outcome = "right" if answer == expected[question] else "wrong"
                outcomes["errors" if "error" in answer else outcome] += 1
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as pool:
        futures = [pool.submit(keep_asking, questions[number::CLIENTS]) for number in range(CLIENTS)]
        while wait(futures, timeout=seconds / 60).not_done:
            memory.append(server.memory_info().rss / 2**20)
    total = sum((future.result() for future in futures), Counter[str]())
    quarters = [max(memory[len(memory) * n // 4 : len(memory) * (n + 1) // 4]) for n in range(4)]
    rate = total.total() / (time.monotonic() - started)
    print(
        f"{CLIENTS} clients, {seconds:g} s: {total.total()} questions, {rate:.0f} a second; {spread(times)}"
    )
    print(f"{total['errors']} errors, {total['wrong']} answers that differ from the Python API's")
    print(
        "Server's peak memory in each quarter of the run:", ", ".join(f"{size:.0f} MiB" for size in quarters)
    )
    return total["right"] == total.total() and quarters[3] <= quarters[1] * (1 + MOST_GROWTH)


def database(options: list[str], count: int) -> bool:
    import psycopg

    quick, slow = "How many products are there?", "How many orders are there?"
    with OwnPostgres() as postgres:
        postgres.execute("""
            CREATE TABLE products AS SELECT n AS id, 'Product ' || n AS name FROM generate_series(1, 50) n;
            CREATE TABLE orders AS SELECT n AS id, n * 3 AS total FROM generate_series(1, 700) n""")
        with (
            serve_command(postgres.url, "--timeout", "600", *options) as (_, link),
            closing(Client(link)) as client,
            closing(Client(link)) as other,
            ThreadPoolExecutor() as pool,
        ):
            results = []

            def ask(question: str) -> None:
                results.append(client.ask(question).get("rows"))

            alone = milliseconds(ask, [quick] * count)
            with psycopg.connect(postgres.url) as blocker:
                blocker.execute("LOCK TABLE orders")
                blocked = pool.submit(other.ask, slow)
                while not (blocked.done() or postgres.execute("SELECT 1 FROM pg_locks WHERE NOT granted")):
                    time.sleep(0.05)
                client.close()  # the server drops an idle connection
                beside = milliseconds(ask, [quick] * count)
                was_waiting = not blocked.done()
            has_finished = blocked.result().get("rows") == [[700]]
            postgres.stop()
            postgres.start()
            client.close()
            (after,) = milliseconds(ask, [quick])
    print(f"A quick question alone: {spread(alone)}\nBeside a blocked one: {spread(beside)}")
    print(f"The first question after a restart: {results[-1]} in {after:.0f} ms")
    is_held_up = median(beside) > 2 * median(alone)
    return was_waiting and has_finished and not is_held_up and all(rows == [[50]] for rows in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all four")
    parser.add_argument("--seconds", type=float, default=60, help="of the clients' run")
    parser.add_argument("--questions", type=int, default=320, help=f"made up for the demo; {CLIENTS} or more")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    options = ["--today", str(TODAY), "--model", arguments.model]
    with (
        sketchsql.connect("demo", model=arguments.model, today=TODAY) as demo,
        serve_command("demo", *options) as (server, link),
    ):
        pairs = synthesize(demo.context, max(arguments.questions, CLIENTS), 0, TODAY, check=False)
        questions = [pair.question for pair in pairs]
        parts = {
            "overhead": lambda: overhead(demo, link, questions),
            "keystroke": lambda: keystroke(link, questions[::CLIENTS]),
            "clients": lambda: clients(demo, link, server.pid, questions, arguments.seconds),
            "database": lambda: database(options, len(questions) // 2),
        }
        if unknown := set(arguments.parts) - parts.keys():
            parser.error(f"there is no part {unknown.pop()}")
        missed = False
        for name in arguments.parts or parts:
            is_met = parts[name]()
            print(f"{name}: {'met' if is_met else 'MISSED'}\n", flush=True)
            missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
