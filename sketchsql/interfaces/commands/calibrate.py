"""`sketchsql calibrate`: fits a model's confidence, and the thresholds of its statuses."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import read_examples
from sketchsql.data.hints import read_hints
from sketchsql.interfaces.extras import require_extra
from sketchsql.interfaces.options import data_options
from sketchsql.interfaces.progress import progress_bar
from sketchsql.interfaces.understood import hints_option


@click.command("calibrate")
@click.argument("model")
@click.argument("examples", type=click.Path(path_type=Path))
@data_options
@hints_option
@click.option(
    "--accuracy",
    type=click.FloatRange(50, 100),
    default=90,
    show_default=True,
    metavar="PERCENT",
    help="How many of the questions that are `answered` should be right.",
)
@click.option("--businesses", is_flag=True, help="Fit on the package's held-out business questions too.")
@click.option("--dry-run", is_flag=True, help="Report, and leave the model as it is.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(
    model: str,
    examples: Path,
    db: str | None,
    db_dir: Path | None,
    tables: Path | None,
    hints: Path | None,
    accuracy: float,
    businesses: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Fit a model's confidence to how often it is right.

    EXAMPLES are questions with their SQL, on databases that MODEL was not trained on. The fit is stored in
    the model's model.json, and the report is cross-validated by database.
    """
    require_extra("train", "sklearn", "torch")
    from sketchsql.inference.folder import ModelFolder
    from sketchsql.inference.model import load_model
    from sketchsql.training import calibration

    folder, parser, given = ModelFolder(model), load_model(model), read_examples(examples)
    parser.record = {}  # the fit that is there may be the damaged one that this run replaces
    known = read_hints(hints) if hints else None
    with (
        Catalog(db, db_dir, tables, known.hidden if known else frozenset()) as catalog,
        progress_bar("Scoring", len(given)) as advance,
    ):
        own = list(calibration.trials(given, catalog, parser, known, advance))
    if len(own) < len(given):
        click.echo(f"Left out {len(given) - len(own):,} examples that could not be scored.", err=True)
    trials = [*own, *(calibration.business_trials(parser) if businesses else ())]
    outcomes = calibration.cross_validate(trials, accuracy / 100)
    parts = {"examples": outcomes[: len(own)], "businesses": outcomes[len(own) :]}
    report = {name: calibration.summarise(part) for name, part in parts.items() if part}
    fitted = calibration.fit(trials, accuracy / 100)
    if not dry_run:
        calibration.store(folder, fitted, report)
    click.echo(json.dumps(report, indent=2) if as_json else "\n\n".join(map(_as_text, report.items())))
    thresholds = (
        f"Answers from a confidence of {fitted.answer_from:.2f}, refuses below {fitted.refuse_below:.3f}."
    )
    click.echo(f"{thresholds} {'Nothing was stored' if dry_run else 'Stored in the model'}.", err=True)


def _as_text(part: tuple[str, dict[str, Any]]) -> str:
    name, report = part
    rows = [*report["by_status"].items(), *(("most confident", point) for point in report["most_confident"])]
    lines = [f"{name}: {report['questions']:,} questions, cross-validated", f"{'':16}  share   right"]
    for label, figures in rows:
        right = "-" if figures["right"] is None else f"{figures['right']}%"
        lines.append(f"{label:16}{figures['share']:6}% {right:>7}")
    if any(counts := report["unanswerable"].values()):
        statuses = ", ".join(f"{count} {status}" for status, count in report["unanswerable"].items())
        lines.append(f"Of {sum(counts)} with no answer: {statuses}.")
    return "\n".join(lines)
