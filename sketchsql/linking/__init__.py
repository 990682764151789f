"""Links from a question's words to names and literals."""
