"""The kinds of question. Each is a function from an Author to a Draft."""
