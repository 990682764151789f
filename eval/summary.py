"""A report as tables of text, which the terminal and the page both show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sketchsql.eval.answering import Answering
from sketchsql.eval.comparison import Difference
from sketchsql.eval.report import METRICS, Report, Retrieval
from sketchsql.eval.statistics import Share

_PROBLEMS = {
    "unreadable_gold": "Unreadable gold queries, which nothing matches",
    "failing_gold": "Gold queries that do not run, so execution misses",
    "gold_outside_official_grammar": "Gold queries beyond Spider's parser, matched in any syntax",
    "unreadable_predictions": "Blank or unreadable predictions",
    "failing_predictions": "Predictions that do not run",
    "predictions_outside_official_grammar": "Predictions that Spider's parser cannot read",
}


@dataclass(frozen=True)
class Table:
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]
    note: str = ""


def figure(percent: float | None) -> str:
    return "-" if percent is None else f"{percent:.1f}"


def interval(share: Share) -> str:
    return " to ".join(map(figure, share.interval)) if share.interval else "-"


def shown_metrics(report: Report) -> dict[str, str]:
    return {metric: title for metric, title in METRICS.items() if report.share(metric).count}


def scores_table(report: Report) -> Table:
    shares = {title: report.share(metric) for metric, title in shown_metrics(report).items()}
    if report.on_match_given_tables.count:
        shares["ON match, tables right"] = report.on_match_given_tables
    if report.execution is None:
        note = "No database was given, so nothing ran."
    else:
        note = f"Queries ran {'as written' if report.keep_distinct else 'without DISTINCT, as in Spider'}."
    rows = [(title, figure(s.percent), interval(s), f"{s.right} / {s.count}") for title, s in shares.items()]
    return Table("Scores", ("Metric", "%", "95% interval", "Right"), [*rows], note)


def hardness_table(report: Report) -> Table:
    columns = report.by_hardness | {"all": report}
    rows = [("Examples", *(str(len(part.answerable)) for part in columns.values()))]
    rows += [
        (title, *(figure(part.share(metric).percent) for part in columns.values()))
        for metric, title in shown_metrics(report).items()
    ]
    return Table("By hardness", ("Metric", *columns), [*rows])


def keywords_table(report: Report) -> Table:
    clauses = {clause_title(clause): figures for clause, figures in report.keyword_f1.items()}
    return _retrieval_table("Keyword match", "Clause", clauses)


def components_table(report: Report) -> Table:
    return _retrieval_table("Spider's components", "Component", report.components)


def clause_title(clause: str) -> str:
    return clause.replace("_", " ").upper()


def _retrieval_table(title: str, kind: str, figures: Mapping[str, Retrieval]) -> Table:
    rows = [(name, figure(f.precision), figure(f.recall), figure(f.f1)) for name, f in figures.items()]
    return Table(title, (kind, "Precision", "Recall", "F1"), [*rows])


def answering_table(answering: Answering) -> Table:
    parts = answering.by_status | {f"confidence >= {c:.3g}": s for c, s in answering.deciles().items()}
    return Table(
        "Accuracy against the share answered",
        ("Predictions", "Count", "Share %", "Right %", "95% interval"),
        [
            (name, str(s.count), figure(answering.percent_of_all(s)), figure(s.percent), interval(s))
            for name, s in parts.items()
        ],
        f"Right by {METRICS[answering.metric].lower()} of plain_sql.",
    )


def problems_table(report: Report) -> Table:
    rows: list[tuple[str, ...]] = [(_PROBLEMS[key], str(n)) for key, n in report.problems.items() if n]
    rows += [(f"  {cause}", str(n)) for cause, n in report.official_causes.items()]
    if unanswerable := [s for s in report.examples if not s.example.answerable]:
        rows.append(("Questions with no answer, left out of the scores", str(len(unanswerable))))
        rows.append(("  given SQL to run", str(sum(bool(s.prediction.sql_as_run) for s in unanswerable))))
    return Table("Not read or not run", ("What", "Count"), rows)


def difference_table(differences: Mapping[str, Difference], other_name: str) -> Table:
    return Table(
        f"Against {other_name}",
        ("Metric", "This", "Other", "Diff", "95% interval", "Gained", "Lost", "p"),
        [
            (
                METRICS[metric],
                figure(d.ours.percent),
                figure(d.other.percent),
                f"{d.points:+.1f}",
                "{:+.1f} to {:+.1f}".format(*d.interval),
                str(len(d.gained)),
                str(len(d.lost)),
                "<0.001" if d.p_value < 0.001 else f"{d.p_value:.3f}",
            )
            for metric, d in differences.items()
        ],
        "Paired by question. A difference whose interval includes 0 may be chance.",
    )
