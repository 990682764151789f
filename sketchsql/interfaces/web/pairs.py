"""The file of questions and SQL that people have approved, for `train --from`."""

from __future__ import annotations

import hashlib
import json
import re
import threading
from datetime import date
from pathlib import Path

from platformdirs import user_data_path

from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.files import parse_json, read_text, write_atomically


def default_path(database: Database) -> Path:
    """A file for each source, in the user's data folder."""
    name = re.sub(r"\W+", "-", database.schema.name)[:40]
    source = hashlib.sha256(database.identity.encode(errors="replace")).hexdigest()[:8]
    return user_data_path("sketchsql", appauthor=False) / "pairs" / f"{name}-{source}.jsonl"


class PairFile:
    """JSON Lines, made on the first save and readable by its owner alone. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        """Raises InputError if the file holds something else."""
        self.path = path
        self._lock = threading.Lock()
        self._lines()

    def save(self, question: str, sql: str, today: date) -> int:
        """Replaces an earlier pair for the same question, and returns how many there now are."""
        record = {"question": question, "query": sql, "today": today.isoformat()}
        with self._lock:
            lines = [line for asked, line in self._lines() if asked != question]
            lines.append(json.dumps(record, ensure_ascii=False))
            try:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            except OSError as error:
                raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None
            with write_atomically(self.path) as file:
                file.writelines(f"{line}\n" for line in lines)
        return len(lines)

    def _lines(self) -> list[tuple[str, str]]:
        """Each line after its question. Lines are kept as they are, since people edit the file too."""
        text = read_text(self.path) if self.path.exists() else ""
        lines = []
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                record = parse_json(line, self.path, number)
                if not isinstance(record, dict) or "question" not in record:
                    raise InputError(f'{self.path}, line {number}: expected an object with a "question".')
                lines.append((record["question"], line))
        return lines
