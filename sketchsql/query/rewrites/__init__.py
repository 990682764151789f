"""Rewrites that make a query's rows right."""
