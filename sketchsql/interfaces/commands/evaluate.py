"""`sketchsql evaluate`: scores any system's SQL against gold SQL."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError
from sketchsql.data.files import write_atomically
from sketchsql.eval import Difference, Report, compare_reports, evaluate, summary
from sketchsql.eval.execution import TIMEOUT
from sketchsql.eval.files import read_gold, read_predictions
from sketchsql.eval.page import render_page
from sketchsql.eval.report import METRICS
from sketchsql.interfaces.options import data_options
from sketchsql.interfaces.printable import printable

LISTED = 10
_FILE = click.Path(path_type=Path)


@click.command("evaluate")
@click.argument("gold", type=_FILE)
@click.argument("predictions", type=_FILE)
@data_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every example, in place of tables.")
@click.option("--html", type=_FILE, metavar="FILE", help="Also write a page with charts and the misses.")
@click.option("--against", type=_FILE, metavar="OTHER", help="Compare with another system's predictions.")
@click.option("--keep-distinct", is_flag=True, help="Run queries as written. Spider deletes DISTINCT first.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="The time limit of each query.",
)
def command(
    gold: Path,
    predictions: Path,
    db: str | None,
    db_dir: Path | None,
    tables: Path | None,
    as_json: bool,
    html: Path | None,
    against: Path | None,
    keep_distinct: bool,
    timeout: float,
) -> None:
    """Score any system's SQL against gold SQL.

    GOLD is Spider's JSON, JSON Lines, or SQL<TAB>db_id lines. PREDICTIONS has a line for each example: JSON
    as `predict` writes it, or SQL. With --tables alone, nothing runs and there is no execution score.
    """
    with Catalog(db, db_dir, tables) as catalog:
        examples = read_gold(gold, catalog)
        systems = [read_predictions(path, examples, str(gold)) for path in (predictions, against) if path]
        if html:
            databases = db_dir.glob("*/*.sqlite") if db_dir else ()
            _refuse_to_replace(html, [gold, predictions, against, tables, db and Path(db), *databases])
        errors = Console(stderr=True)
        # Opened first, so that a page that cannot be written is known before the queries run.
        with write_atomically(html) if html else nullcontext() as page:
            with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
                advance = partial(
                    progress.advance, progress.add_task("Scoring", total=sum(map(len, systems)))
                )
                report, *others = (
                    evaluate(
                        examples,
                        system,
                        catalog,
                        keep_distinct=keep_distinct,
                        timeout=timeout,
                        on_example=advance,
                    )
                    for system in systems
                )
            differences = compare_reports(report, others[0]) if others else {}
            other_name = against.name if against else ""
            if page:
                page.write(render_page(report, f"{predictions.name} on {gold.name}", differences, other_name))

    if as_json:
        compared = {metric: difference.to_json() for metric, difference in differences.items()}
        click.echo(json.dumps(report.to_json() | ({"against": compared} if against else {}), indent=1))
    else:
        _print_report(report, differences, other_name)
    faults = [
        f"{gold}, example {s.index + 1}: the gold {s.gold_error}" for s in report.examples if s.gold_error
    ]
    _print_list(errors, faults)


def _refuse_to_replace(page: Path, inputs: Sequence[Path | str | None]) -> None:
    if page.resolve() in (Path(path).resolve() for path in inputs if path):
        raise InputError(f"--html would replace {page}, which is one of the inputs. Name another file.")


def _print_report(report: Report, differences: Mapping[str, Difference], other_name: str) -> None:
    console = Console()
    tables = [
        summary.scores_table(report),
        summary.hardness_table(report),
        summary.keywords_table(report),
        summary.components_table(report),
    ]
    if answering := report.answering:
        tables.append(summary.answering_table(answering))
    tables += [summary.problems_table(report), summary.difference_table(differences, other_name)]
    for table in tables:
        if table.rows:
            _print_table(console, table)
    if flipped := differences.get(report.main_metric):
        for title, flips in (("Gained", flipped.gained), ("Lost", flipped.lost)):
            console.print(Text(f"{title} by {METRICS[report.main_metric].lower()}: {len(flips)}", "bold"))
            examples = ((flip.ours.index + 1, flip.ours.example) for flip in flips)
            _print_list(console, [f"  #{number} {e.question or e.query}" for number, e in examples])


def _print_table(console: Console, table: summary.Table) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(table.headers):
        grid.add_column(
            header, justify="right" if position else "left", overflow="fold", no_wrap=position > 0
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console.print(Text(printable(table.title), "bold"), grid)
    console.print(Text(f"{table.note}\n" if table.note else "", "dim"))


def _print_list(console: Console, lines: Sequence[str]) -> None:
    for line in lines[:LISTED]:
        console.print(Text(printable(line)), soft_wrap=True)
    if len(lines) > LISTED:
        console.print(Text(f"  and {len(lines) - LISTED} more, which --json and --html list", "dim"))
