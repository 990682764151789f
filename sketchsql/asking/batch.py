"""Translating a file of questions, on several cores if it is long."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from sketchsql.asking.answer import Status
from sketchsql.asking.connection import Connection, open_model
from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import SketchSQLError
from sketchsql.data.examples import Example
from sketchsql.data.hints import Hints
from sketchsql.data.source import open_script
from sketchsql.inference.parse import Parser

NO_CANDIDATE = "SELECT NULL"
"""Holds the place of a question that the model never saw. Spider's scorer would skip a blank line."""
QUESTIONS_PER_WORKER = 150
"""Fewer do not repay a process's start."""
MOST_WORKERS = 4
_CHUNK = 4
_CHUNKS_IN_HAND = 3


class Line(NamedTuple):
    question: str
    sql: str | None
    plain_sql: str
    status: Status
    confidence: float
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """What a process needs in order to translate any of the questions."""

    db: str | None = None
    db_dir: Path | None = None
    tables: Path | None = None
    model: str | Parser = "default"
    head: str | None = None
    hints: Hints | None = None
    today: date | None = None


class Translator:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._parser: Parser | None = None
        self._connections: dict[str | None, Connection] = {}
        self._catalog: Catalog | None = None

    @property
    def catalog(self) -> Catalog:
        job = self.job
        hidden = job.hints.hidden if job.hints else frozenset()
        self._catalog = self._catalog or Catalog(job.db, job.db_dir, job.tables, hidden)
        return self._catalog

    @property
    def parser(self) -> Parser:
        self._parser = self._parser or open_model(self.job.model, self.job.head)
        return self._parser

    def line(self, example: Example) -> Line:
        """Raises only for what would spoil every question: the model, the source or the hints."""
        parser = self.parser
        connection = None if example.script else self._connection(example.db_id)
        try:
            if connection:
                return _translated(example, connection)
            with open_script(example.db_id or "script", example.script or "") as database:
                return _translated(example, Connection(database, parser, today=self.job.today))
        except Exception as error:  # one question's failure must not cost the others their lines
            cause = str(error) if isinstance(error, SketchSQLError) else f"sketchsql failed: {error!r}"
            return Line(example.question, None, NO_CANDIDATE, Status.REFUSED, 0.0, (cause,))

    def close(self) -> None:
        if self._catalog:
            self._catalog.close()

    def _connection(self, db_id: str | None) -> Connection:
        """Questions come grouped by database, so only the latest is kept."""
        if (key := None if self.job.db else db_id) not in self._connections:
            database = self.catalog.database(db_id)
            self._connections = {key: Connection(database, self.parser, self.job.hints, self.job.today)}
        return self._connections[key]


def translate_all(
    examples: Sequence[Example], job: Job, workers: int | None = None, on_done: Callable[[], object] = int
) -> list[Line]:
    """A line for each example, in order. An unknown db_id raises before any question is translated."""
    with closing(Translator(job)) as translator:
        places: dict[str | None, list[int]] = {}
        for place, example in enumerate(examples):
            places.setdefault(None if example.script else example.db_id, []).append(place)
        for db_id in dict.fromkeys(example.db_id for example in examples if not example.script):
            translator.catalog.database(db_id)
        chunks = [group[at : at + _CHUNK] for group in places.values() for at in range(0, len(group), _CHUNK)]
        lines: dict[int, Line] = {}
        if (count := min(workers or _worthwhile_workers(len(examples)), len(chunks))) > 1:
            with suppress(BrokenProcessPool):  # if a worker is killed, this process does the rest
                for place, line in _shared_out(examples, chunks, translator, count - 1):
                    lines[place] = line
                    on_done()
        for place in (place for chunk in chunks for place in chunk if place not in lines):
            lines[place] = translator.line(examples[place])
            on_done()
    return [lines[place] for place in range(len(examples))]


def _translated(example: Example, connection: Connection) -> Line:
    today = example.today or connection.today
    verdict = connection.hear(example.question, today).verdict()
    plain = connection.plain_sql(verdict.query, today)
    sql = None if verdict.status is Status.REFUSED else connection.sql(verdict.query, today)
    return Line(example.question, sql, plain, verdict.status, round(verdict.confidence, 4), verdict.notes)


def _worthwhile_workers(questions: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS, questions // QUESTIONS_PER_WORKER)


def _shared_out(
    examples: Sequence[Example], chunks: list[list[int]], translator: Translator, others: int
) -> Iterator[tuple[int, Line]]:
    """Other processes work from the front and this one from the back, so few databases are read twice."""
    # Spawned, because a database's connection does not survive a fork.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(others, spawn, _start_worker, (translator.job, gc.get_threshold()))
    waiting = deque(chunks)
    sent: dict[Future[list[Line]], list[int]] = {}
    try:
        while waiting or sent:
            while waiting and len(sent) < _CHUNKS_IN_HAND * others:
                chunk = waiting.popleft()
                sent[pool.submit(_work, [examples[place] for place in chunk])] = chunk
            for place in waiting.pop() if waiting else ():
                yield place, translator.line(examples[place])
            for future in wait(sent, 0 if waiting else None, FIRST_COMPLETED).done:
                yield from zip(sent.pop(future), future.result(), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


_translators: list[Translator] = []


def _start_worker(job: Job, gc_thresholds: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and winds the pool up
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _translators.append(Translator(job))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(examples: list[Example]) -> list[Line]:
    return [_translators[0].line(example) for example in examples]
