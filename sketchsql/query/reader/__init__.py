"""SQL to Query."""
