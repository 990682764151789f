"""Reading and writing users' files, with errors that name the file and the cause."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal, TextIO, overload

from sketchsql.data.errors import InputError


def read_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None


def parse_json(text: str, path: str | Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON is nested too deeply, or a number is too long.") from None


def file_stamp(*paths: Path) -> str:
    """Changes when any of these files does. Missing and empty files count for nothing."""
    stats = [path.stat() for path in paths if path.exists()]
    return " ".join(f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}" for stat in stats if stat.st_size)


def read_json(path: str | Path) -> Any:
    return parse_json(read_text(path), path)


@overload
def write_atomically(path: str | Path) -> AbstractContextManager[TextIO]: ...
@overload
def write_atomically(path: str | Path, *, binary: Literal[True]) -> AbstractContextManager[BinaryIO]: ...
@contextmanager
def write_atomically(path: str | Path, *, binary: bool = False) -> Iterator[Any]:
    """A file that replaces `path` only once the block has ended without an error, and all is on the disk."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # /dev/stdout and pipes cannot be replaced
            with _open(Path(path), "w", binary) as file:
                yield file
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            with _open(draft, "x", binary) as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _open(path: Path, mode: str, binary: bool) -> IO[Any]:
    return (
        path.open(f"{mode}b") if binary else path.open(mode, encoding="utf-8", errors="replace", newline="")
    )
