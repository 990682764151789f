"""The grammars of the heads that run on ONNX Runtime, by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from sketchsql.heads.grammar import Grammar
from sketchsql.heads.semql.derivation import SemQLGrammar
from sketchsql.heads.sketch.blocks import SketchGrammar


class GrammarSettings(Protocol):
    @property
    def paper_sketch(self) -> bool: ...

    @property
    def coarse_to_fine(self) -> bool: ...


GRAMMARS: dict[str, Callable[[GrammarSettings], Grammar]] = {
    "sketch": lambda settings: SketchGrammar(settings.paper_sketch),
    "semql": lambda settings: SemQLGrammar(settings.coarse_to_fine),
}
