"""An answer in a notebook: as HTML, and as a DataFrame."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from sketchsql.asking.answer import Answer, Status
from sketchsql.asking.cells import shown_text
from sketchsql.data.errors import InputError

if TYPE_CHECKING:
    import pandas

SHOWN_ROWS = 50


def data_frame(answer: Answer, *, partial: bool) -> pandas.DataFrame:
    if not answer.ran:
        raise InputError(" ".join(("This answer has no rows, because no query ran.", *answer.notes)))
    if answer.truncated and not partial:
        raise InputError(
            f"This answer was cut short after row {len(answer.rows):,}, which a DataFrame would hide. "
            "Ask with max_rows=None for all the rows, or call to_pandas(partial=True)."
        )
    try:
        import pandas
    except ImportError:
        raise InputError("A DataFrame needs pandas: pip install pandas") from None
    if answer.status is Status.UNSURE:
        warnings.warn(f"This answer is unsure. It was read as: {answer.reading}", stacklevel=3)
    return pandas.DataFrame.from_records(answer.rows, columns=list(answer.columns), coerce_float=True)


def notebook_html(answer: Answer) -> str:
    parts = []
    if answer.status is not Status.ANSWERED:
        parts.append(f"<p><strong>{answer.status.capitalize()}.</strong></p>")
    parts += [_element("p", note) for note in answer.notes]
    if answer.reading:
        parts.append(f"<p>{_element('em', answer.reading)}</p>")
    if answer.ran:
        rows = "".join(_row("td", map(shown_text, row)) for row in answer.rows[:SHOWN_ROWS])
        parts.append(f"<table><thead>{_row('th', answer.columns)}</thead><tbody>{rows}</tbody></table>")
        if len(answer.rows) > SHOWN_ROWS:
            parts.append(_element("p", f"Showing {SHOWN_ROWS} of {len(answer.rows):,} rows."))
    if answer.sql:
        parts.append(f"<p>{_element('code', answer.sql)}</p>")
    if answer.alternatives:
        others = "".join(_element("li", other.reading) for other in answer.alternatives)
        parts.append(f'<p>Other readings:</p><ol start="2">{others}</ol>')
    # Without these classes, a notebook typesets whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, texts: Iterable[str]) -> str:
    return f"<tr>{''.join(_element(tag, text) for text in texts)}</tr>"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"
