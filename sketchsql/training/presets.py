"""The presets, which are the TOML files beside this one, and `--config` files."""

from __future__ import annotations

import tomllib
from pathlib import Path

from sketchsql.data.errors import InputError
from sketchsql.data.files import read_text
from sketchsql.inference.settings import Settings

FOLDER = Path(__file__).parent / "recipes"


def configured(settings: Settings, path: Path) -> Settings:
    try:
        return settings.updated(tomllib.loads(read_text(path)), str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def preset(name: str, base: Settings | None = None) -> Settings:
    return configured(base or Settings(), FOLDER / f"{name}.toml")
