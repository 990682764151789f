"""The grammars of the heads that run on ONNX Runtime, by name."""

from __future__ import annotations

from collections.abc import Callable

from sketchsql.heads.grammar import Grammar
from sketchsql.heads.sketch.blocks import SketchGrammar

GRAMMARS: dict[str, Callable[[bool], Grammar]] = {"sketch": SketchGrammar}
