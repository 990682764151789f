"""Question and query pairs made from a database."""
