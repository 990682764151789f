"""A report as one HTML page that loads nothing and runs no script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from rapidfuzz.distance import Indel

from sketchsql.eval import summary
from sketchsql.eval.charts import answering_chart, bar_chart
from sketchsql.eval.comparison import Difference, Flip
from sketchsql.eval.exact import HARDNESS_LEVELS
from sketchsql.eval.markup import element
from sketchsql.eval.report import METRICS, Report, Scored

MAX_SHOWN_SQL = 4000
_CHARTED = ("exact_match", "execution", "query_match")
_MISSED = (*_CHARTED, "on_match", "execution_as_run")
_TOKEN = re.compile(r"""\s*(?:'[^']*'|"[^"]*"|\w+|\S)""")


def render_page(
    report: Report,
    title: str = "Evaluation",
    differences: Mapping[str, Difference] | None = None,
    other_name: str = "the other system",
) -> str:
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element(
            "meta",
            http_equiv="Content-Security-Policy",
            content="default-src 'none'; style-src 'unsafe-inline'",
        ),
        element("title", title),
        element("style", files("sketchsql.eval").joinpath("page.css").read_text(encoding="utf-8")),
    )
    body = element("body", element("h1", title), _cards(report), *_figures(report))
    if differences:
        body.append(_section(summary.difference_table(differences, other_name)))
        if flipped := differences.get(report.main_metric):
            by = METRICS[report.main_metric].lower()
            body.extend([_flips(f"Gained by {by}", flipped.gained), _flips(f"Lost by {by}", flipped.lost)])
    body.append(_misses(report))
    return f"<!doctype html>\n{tostring(element('html', head, body, lang='en'), 'unicode', 'html')}\n"


def _cards(report: Report) -> Element:
    shares = {METRICS[metric]: report.share(metric) for metric in _MISSED}
    cards = (
        element(
            "div",
            element("span", title),
            element("strong", f"{summary.figure(share.percent)}%"),
            element("small", f"{summary.interval(share)}, of {share.count}"),
        )
        for title, share in shares.items()
        if share.count
    )
    return element("div.cards", *cards)


def _figures(report: Report) -> Iterator[Element]:
    levels, clauses = report.by_hardness.values(), report.keyword_f1
    by_level = {
        METRICS[metric]: [level.share(metric).percent for level in levels]
        for metric in _CHARTED
        if report.share(metric).count
    }
    if by_level:
        yield _section(
            summary.hardness_table(report), bar_chart("Scores by hardness", HARDNESS_LEVELS, by_level)
        )
    by_clause = {
        "Precision": [figures.precision for figures in clauses.values()],
        "Recall": [figures.recall for figures in clauses.values()],
    }
    titles = list(map(summary.clause_title, clauses))
    yield _section(summary.keywords_table(report), bar_chart("Keyword match by clause", titles, by_clause))
    if answering := report.answering:
        yield _section(summary.answering_table(answering), answering_chart(answering))
    tables = (summary.scores_table(report), summary.components_table(report), summary.problems_table(report))
    yield element("div.columns", *(_section(table) for table in tables if table.rows))


def _section(table: summary.Table, chart: Element | None = None) -> Element:
    grid = element(
        "table",
        element("thead", element("tr", *(element("th", header) for header in table.headers))),
        element("tbody", *(element("tr", *(element("td", cell) for cell in row)) for row in table.rows)),
    )
    content = element("div.table", grid, element("p.note", table.note) if table.note else None)
    return element(
        "section",
        element("h2", table.title),
        element("div.columns", chart, content) if chart is not None else content,
    )


def _misses(report: Report) -> Element:
    failed = [(s, [metric for metric in _MISSED if s.verdict(metric) is False]) for s in report.examples]
    cases = [_miss(scored, metrics) for scored, metrics in failed if metrics]
    counts = {metric: sum(metric in metrics for _, metrics in failed) for metric in _MISSED}
    filters = [
        _choice("metric", {"": "Any metric"} | {m: f"{METRICS[m]} ({n})" for m, n in counts.items() if n}),
        _choice("level", {"": "Any hardness"} | {level: level for level in HARDNESS_LEVELS}),
    ]
    rules = (
        f".misses:has([value={name}]:checked) article:not(.{name}) {{ display: none }}"
        for name in (*_MISSED, *HARDNESS_LEVELS)
    )
    heading = element("h2", f"Misses ({len(cases)} by any metric)")
    return element(
        "section.misses", element("style", "\n".join(rules)), heading, *(filters if cases else ()), *cases
    )


def _choice(name: str, labels: Mapping[str, str]) -> Element:
    options = (
        element(
            "label",
            element("input", type="radio", name=name, value=value, **({} if value else {"checked": ""})),
            label,
        )
        for value, label in labels.items()
    )
    return element("p.choice", *options)


def _miss(scored: Scored, metrics: list[str]) -> Element:
    prediction, gold = scored.prediction, scored.example.query or ""
    plain = prediction.plain_sql or ""
    notes = {
        "Missed": ", ".join(METRICS[metric] for metric in metrics),
        "Differs in": ", ".join(map(summary.clause_title, scored.wrong_clauses)),
        "Status": prediction.status,
        "Confidence": None if prediction.confidence is None else f"{prediction.confidence:.2f}",
        "Spider's parser stops at": scored.official_cause,
        "Error": scored.error,
        "The gold": scored.gold_error,
    }
    queries = [_query("Gold", gold, plain), _query("Predicted", plain, gold)]
    if prediction.sql and prediction.sql != plain and scored.execution != scored.execution_as_run:
        queries.append(_query("As run", prediction.sql, plain))
    facts = (element("span", element("b", f"{name}: "), text) for name, text in notes.items() if text)
    return _case(scored, metrics, element("div.queries", *queries), element("p.note", *facts))


def _flips(title: str, flips: Sequence[Flip]) -> Element:
    cases = []
    for flip in flips:
        ours, other = flip.ours.prediction.plain_sql or "", flip.other.prediction.plain_sql or ""
        gold = flip.ours.example.query or ""
        queries = _query("Gold", gold, gold), _query("This", ours, other), _query("Other", other, ours)
        cases.append(_case(flip.ours, [], element("div.queries", *queries)))
    return element("details", element("summary", f"{title} ({len(flips)})"), *cases)


def _case(scored: Scored, classes: list[str], *content: Element) -> Element:
    place = filter(None, (f"#{scored.index + 1}", scored.example.db_id, scored.hardness))
    heading = element("h3", scored.example.question, element("small", " · ".join(place)))
    return element(".".join(filter(None, ("article", scored.hardness, *classes))), heading, *content)


def _query(title: str, sql: str, beside: str) -> Element:
    """The SQL, with the words marked that the query beside it lacks."""
    tokens, others = (_TOKEN.findall(text[:MAX_SHOWN_SQL].rstrip()) for text in (sql, beside))
    pieces: list[Element | str] = []
    for step in Indel.opcodes(list(map(_compared, tokens)), list(map(_compared, others))):
        text = "".join(tokens[step.src_start : step.src_end])
        if step.tag == "equal":
            pieces.append(text)
        elif text:
            pieces += [text.removesuffix(text.lstrip()), element("mark", text.lstrip())]
    ending = " …" if len(sql) > MAX_SHOWN_SQL else ""
    return element("div", element("small", title), element("pre", *(pieces or ["(nothing)"]), ending))


def _compared(token: str) -> str:
    """Letter case counts only in strings, and the style of their quotes never does."""
    token = token.strip()
    return token.replace('"', "'") if token[0] in "'\"" else token.lower()
