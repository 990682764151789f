"""Metrics and reports, for any system's SQL."""
