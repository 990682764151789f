"""Schemas, databases, cell values and example sets."""
