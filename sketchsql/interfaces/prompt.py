"""The prompt of `sketchsql ask SOURCE`: one question after another, with the model kept loaded."""

from __future__ import annotations

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import create_output

from sketchsql.asking.connection import Connection
from sketchsql.data.cache import cache_dir, digest
from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.interfaces.answer_view import show_error
from sketchsql.interfaces.asker import Asker
from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.schema_view import schema_text
from sketchsql.query import tree as q

HELP = 'Ask a question. Tab completes, "schema" shows the tables, Ctrl-C stops a query and Ctrl-D leaves.'
_MOST_COMPLETIONS = 12
_LONGEST_PHRASE = 4


def run_prompt(asker: Asker) -> None:
    connection = asker.connection
    asker = replace(asker, how_to_pick="type a number to run one")
    session: PromptSession[str] = PromptSession(
        f"{printable(connection.schema.name)}> ",
        history=_history(connection),
        completer=SchemaCompleter(connection),
        complete_while_typing=False,
        complete_in_thread=True,
        output=create_output(sys.stderr),
    )
    click.echo(HELP, err=True)
    last_question = ""
    while True:
        try:
            match (line := session.prompt().strip()).lower():
                case "":
                    continue
                case "exit" | "quit":
                    return
                case "help" | "?":
                    click.echo(HELP, err=True)
                case "schema":
                    click.echo(schema_text(connection.schema))
                case number if re.fullmatch(r"[0-9]", number):
                    if not last_question:
                        raise InputError("A number picks a reading of the last question. Ask one first.")
                    asker.ask(last_question, int(number))
                case _:
                    last_question = line
                    asker.ask(line)
        except EOFError:
            return
        except KeyboardInterrupt:
            click.echo("Stopped. Ctrl-D leaves.", err=True)
        except SketchSQLError as error:
            show_error(str(error))
        click.echo(err=True)


def _history(connection: Connection) -> History:
    """Questions quote a source's data, so each source's are kept apart, in the private cache."""
    if folder := cache_dir():
        path = folder / f"history-{digest(connection.database.identity)}"
        with suppress(OSError):
            path.touch(mode=0o600)
            return FileHistory(path)
    return InMemoryHistory()


class SchemaCompleter(Completer):
    """Completes the last few words as a table, a column or a value."""

    def __init__(self, connection: Connection) -> None:
        self._linker = linker = connection.context.linker
        schema = connection.schema
        kinds = {" ".join(linker.words(q.Column(t.name, c.name))): "column" for t, c in schema.columns()}
        self._kinds = kinds | {" ".join(linker.words(q.Rows(t.name))): "table" for t in schema.tables}
        self._names = sorted(self._kinds)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text, offered = document.text_before_cursor, set()
        for word in list(re.finditer(r"\w[\w'’.@-]*", text))[-_LONGEST_PHRASE:]:
            typed = text[word.start() :]
            for whole, kind in self._starting_with(typed):
                if whole not in offered and whole.isprintable():
                    offered.add(whole)
                    yield Completion(whole, -len(typed), display_meta=kind)

    def _starting_with(self, typed: str) -> Iterator[tuple[str, str]]:
        prefix = typed.lower().replace("_", " ")
        following = islice(self._names, first := bisect_left(self._names, prefix), first + _MOST_COMPLETIONS)
        yield from (
            (name, self._kinds[name]) for name in takewhile(lambda n: n.startswith(prefix), following)
        )
        with suppress(SketchSQLError):  # the next question meets the same fault and reports it
            yield from (
                (value, "value") for value in self._linker.values_starting_with(typed, _MOST_COMPLETIONS)
            )
