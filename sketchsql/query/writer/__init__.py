"""Query to SQL."""
