"""Training pairs made from a schema and its rows."""

from sketchsql.synthesis.pairs import Pair, synthesize

__all__ = ["Pair", "synthesize"]
