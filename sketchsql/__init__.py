"""English questions to SQL."""
