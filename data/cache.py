"""The private folder that holds what is worked out from users' data."""

from __future__ import annotations

import hashlib
import os
import shutil
from pathlib import Path

from sketchsql.data.errors import InputError

VARIABLE = "SKETCHSQL_CACHE_DIR"
_OFF = ("", "off")


def cache_location() -> Path | None:
    """Where the cache is or would be. None when it is turned off."""
    chosen = os.environ.get(VARIABLE)
    if chosen is None:
        from platformdirs import user_cache_path

        return user_cache_path("sketchsql", appauthor=False) / "sources"
    # A folder of our own inside the chosen one, so that clearing it can take nothing of the user's.
    return None if chosen.lower() in _OFF else Path(chosen).expanduser() / "sketchsql-sources"


def cache_dir() -> Path | None:
    """The cache folder, readable by its owner alone. None when it is turned off or cannot be made."""
    folder = cache_location()
    if folder is None:
        return None
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError:
        return None
    return folder


def digest(*facts: object) -> str:
    """A name for a cache entry that gives nothing of the facts away."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def cache_size() -> int:
    """In bytes."""
    folder = cache_location()
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file()) if folder else 0


def clear_cache() -> None:
    folder = cache_location()
    try:
        if folder and folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(f"Cannot clear {folder}: {error.strerror or error}.") from None
