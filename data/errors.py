"""Errors whose message is written for the user."""


class SketchSQLError(Exception):
    """A problem the user can fix. Commands print the message and exit 2."""


class InputError(SketchSQLError):
    """A file, option or question is missing, malformed or past a limit."""


class SourceError(SketchSQLError):
    """A database cannot be opened or read."""


class QueryFailed(SketchSQLError):
    """The database rejected a query."""


class QueryTimeout(QueryFailed):
    """A query ran past its time limit, or was cancelled."""
