"""Keeps the outcome of slow checks between processes, until the data changes."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sketchsql.data.cache import cache_dir, digest
from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.files import read_json, write_atomically

Outcome = TypeVar("Outcome")


class Findings:
    def __init__(self, database: Database, topic: str = "keys") -> None:
        self._topic = topic
        self._database = database
        self._has_news = False

    def recall(self, check: str, compute: Callable[[], Outcome | None]) -> Outcome | None:
        """The outcome of `check`, which must survive JSON. None, for a check that failed, is not kept."""
        name = digest(check)
        if name not in self._outcomes and (outcome := compute()) is not None:
            self._outcomes[name] = outcome
            self._has_news = True
        return self._outcomes.get(name)

    def save(self) -> None:
        if self._has_news and self._file:
            with suppress(InputError), write_atomically(self._file) as file:
                json.dump({self._version: self._outcomes}, file)

    @cached_property
    def _file(self) -> Path | None:
        folder = cache_dir()
        return folder and folder / f"{digest(self._database.identity)}.{self._topic}.json"

    @cached_property
    def _version(self) -> str:
        return digest(self._database.version())

    @cached_property
    def _outcomes(self) -> dict[str, Any]:
        version = self._version
        with suppress(InputError, KeyError, TypeError, ValueError):
            return dict(read_json(self._file)[version]) if self._file else {}
        return {}
