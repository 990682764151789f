"""A model folder: `model.json`, and the parts that it lists.

A part's file name carries its checksum, and `model.json` is replaced last and in one step. So a
folder is whole at every moment of a save, and damage is noticed on loading.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sketchsql.data.errors import InputError
from sketchsql.data.files import read_json, write_atomically
from sketchsql.inference.lexicon import Lexicon, VectorsAndPieces, WordPieces, WordVectors
from sketchsql.inference.settings import Settings
from sketchsql.linking.concepts import Concepts

FORMAT = 2
MANIFEST = "model.json"
SHIPPED = Path(__file__).parent.parent / "model"
_PART_FILE = re.compile(r"(?P<part>\w+)-(?P<checksum>[0-9a-f]{8})\.(onnx|safetensors|json)")


class ModelFolder:
    def __init__(self, model: str | Path) -> None:
        self.path = SHIPPED if model == "default" else Path(model)
        manifest = self.path / MANIFEST
        if not manifest.is_file():
            cause = f"it has no {MANIFEST}" if self.path.is_dir() else "there is no such folder"
            raise InputError(f"{model} is not a model: {cause}.")
        match read_json(manifest):
            case {"format": int(version)} if version > FORMAT:
                raise InputError(
                    f"{manifest}: the model has format {version}, from a newer sketchsql; "
                    f"this one reads up to format {FORMAT}. Upgrade sketchsql."
                )
            case {
                "format": int(version),
                "settings": dict(settings),
                "parts": dict(parts),
                "record": dict(record),
            }:
                self.settings = Settings().updated(settings, str(manifest))
                self.is_fused = version >= 2 and self.settings.quantize
                """Whether its graphs were optimised on export, so that loading need not."""
                self.parts: dict[str, str] = parts
                self.record: dict[str, Any] = record
            case _:
                raise InputError(f"{manifest} is damaged: it needs format, settings, parts and record.")

    def read(self, part: str) -> bytes:
        name = _PART_FILE.fullmatch(str(self.parts.get(part)))
        if not name:
            raise InputError(f"{self.path / MANIFEST} is damaged: it lists no file for the part {part!r}.")
        file = self.path / name.string
        try:
            content = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file}: cannot read this part of the model: {error.strerror}.") from None
        if _checksum(content) != name["checksum"]:
            raise InputError(f"{file} is damaged: its checksum does not match. Copy the model again.")
        return content

    def vectors(self) -> WordVectors:
        return WordVectors.from_bytes(self.read("lexicon"))

    def pieces(self) -> WordPieces:
        return WordPieces(self.read("tokenizer"))

    def lexicon(self) -> Lexicon:
        if not self.settings.encoder:
            return self.vectors()
        return (
            VectorsAndPieces(self.vectors(), self.pieces()) if self.settings.keep_vectors else self.pieces()
        )

    def concepts(self) -> Concepts | None:
        """The part of ConceptNet that the model links values through, if it was trained so."""
        return Concepts.from_bytes(self.read("concepts")) if "concepts" in self.parts else None


def save_model(path: Path, settings: Settings, files: Mapping[str, bytes], record: Mapping[str, Any]) -> None:
    """`files` maps names such as "encoder.onnx" to their content."""
    path.mkdir(parents=True, exist_ok=True)
    parts = {}
    for name, content in files.items():
        part, suffix = name.split(".")
        parts[part] = f"{part}-{_checksum(content)}.{suffix}"
        with write_atomically(path / parts[part], binary=True) as part_file:
            part_file.write(content)
    with write_atomically(path / MANIFEST) as file:
        manifest = {"format": FORMAT, "settings": asdict(settings), "parts": parts, "record": record}
        file.write(json.dumps(manifest, indent=1) + "\n")
    for old in path.iterdir():
        if (found := _PART_FILE.fullmatch(old.name)) and parts.get(found["part"], old.name) != old.name:
            old.unlink()


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
