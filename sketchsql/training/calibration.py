"""Fitting a model's confidence to how often it is right on databases that it was not trained on."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from sketchsql.asking.answer import Status
from sketchsql.asking.confidence import Calibration, Signals
from sketchsql.asking.connection import Connection
from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.data.examples import Example
from sketchsql.data.files import read_json, write_atomically
from sketchsql.data.hints import Hints
from sketchsql.data.source import open_script
from sketchsql.eval.execution import TIMEOUT, Judge
from sketchsql.inference.folder import MANIFEST, ModelFolder
from sketchsql.inference.parse import Parser

FOLDS = 5
FEWEST_OF_EACH = 10
"""Right and wrong answers that a fit needs."""
LOWEST_TO_ANSWER = 0.5
HIGHEST_TO_REFUSE = 0.002
RIGHT_ANSWERS_REFUSED = 0.002
_REGULARISATION = 0.1


@dataclass(frozen=True)
class Trial:
    """How the model fared on one question."""

    database: str
    signals: Signals
    ceiling: Status
    is_right: bool
    is_answerable: bool = True


class Outcome(NamedTuple):
    trial: Trial
    status: Status
    confidence: float


def trials(
    examples: Sequence[Example],
    catalog: Catalog,
    parser: Parser,
    hints: Hints | None = None,
    on_example: Callable[[], object] = int,
) -> Iterator[Trial]:
    """Leaves out the examples whose own SQL does not run, or whose question is empty or too long."""
    own = [example.db_id for example in examples if not example.script]
    databases = {db_id: catalog.database(db_id) for db_id in own}
    if own and not catalog.has_rows:
        raise InputError("Calibration runs the queries, so it needs rows. Give --db or --db-dir.")
    connections = {db_id: Connection(database, parser, hints) for db_id, database in databases.items()}
    for example in examples:
        if example.script:
            with open_script(example.db_id or "script", example.script) as database:
                yield from _trials([example], Connection(database, parser))
        else:
            yield from _trials([example], connections[example.db_id])
        on_example()


def business_trials(parser: Parser) -> Iterator[Trial]:
    """The written questions about the held-out businesses, which are terser than Spider's."""
    from sketchsql.synthesis.schemas import unaided
    from sketchsql.synthesis.written import written_pairs

    for database, hints, examples in written_pairs(held_out=True):
        with database:
            yield from _trials(examples, Connection(unaided(database, hints).database, parser, hints))


def _trials(examples: Iterable[Example], connection: Connection) -> Iterator[Trial]:
    database = connection.database
    for example in examples:
        judge = Judge(database, example.query or "", keep_distinct=False, timeout=TIMEOUT)
        if example.answerable and judge.gold_error:
            continue
        try:
            verdict = connection.hear(example.question, example.today).verdict()
            # Plain SQL is SQLite's. On another engine, the query that would run stands in for it.
            write = connection.plain_sql if database.dialect == "sqlite" else connection.sql
            is_right = example.answerable and judge.judge(write(verdict.query, example.today)).matched
        except SketchSQLError:
            continue
        name = example.db_id or database.schema.name
        yield Trial(name, verdict.signals, verdict.ceiling, is_right, example.answerable)


def fit(known: Sequence[Trial], accuracy: float) -> Calibration:
    """Answers as many as it can while `accuracy` of the answered are right."""
    open_cases = [trial for trial in known if trial.ceiling is not Status.REFUSED]
    right = np.array([trial.is_right for trial in open_cases], dtype=bool)
    if min(right.sum(), (~right).sum()) < FEWEST_OF_EACH:
        raise InputError(
            f"Each fit needs at least {FEWEST_OF_EACH} right and {FEWEST_OF_EACH} wrong answers, "
            f"and one has {right.sum()} and {(~right).sum()}. Give it more examples."
        )
    signals = np.array([trial.signals for trial in open_cases], dtype=float)
    scaler = StandardScaler().fit(signals)
    model = LogisticRegression(C=_REGULARISATION).fit(scaler.transform(signals), right)
    confidence = model.predict_proba(scaler.transform(signals))[:, 1]
    weights = model.coef_[0] / scaler.scale_
    is_clear = np.array([trial.ceiling is Status.ANSWERED for trial in open_cases])
    return Calibration(
        weights={name: round(float(w), 5) for name, w in zip(Signals._fields, weights, strict=True)},
        intercept=round(float(model.intercept_[0] - weights @ scaler.mean_), 5),
        answer_from=_lowest_safe(confidence[is_clear].tolist(), right[is_clear].tolist(), accuracy),
        refuse_below=round(
            min(HIGHEST_TO_REFUSE, float(np.quantile(confidence[right], RIGHT_ANSWERS_REFUSED))), 5
        ),
    )


def _lowest_safe(confidences: list[float], right: list[bool], accuracy: float) -> float:
    threshold, hits = 1.0, 0
    ranked = sorted(zip(confidences, right, strict=True), key=lambda pair: -pair[0])
    for count, (confidence, is_right) in enumerate(ranked, 1):
        hits += is_right
        if confidence >= LOWEST_TO_ANSWER and hits >= accuracy * count:
            threshold = confidence
    return round(threshold, 5)


def cross_validate(known: Sequence[Trial], accuracy: float) -> list[Outcome]:
    """Each question's status under weights and thresholds that were fitted without its database.

    With one database, the folds are of its questions.
    """
    groups = [trial.database for trial in known]
    if len(set(groups)) < 2:
        groups = [str(place) for place in range(len(known))]
    if len(known) < 2 * FEWEST_OF_EACH:
        raise InputError(f"Only {len(known)} examples could be scored. Calibration needs a few hundred.")
    outcomes = {}
    for fitted_on, held_out in GroupKFold(min(FOLDS, len(set(groups)))).split(groups, groups=groups):
        calibration = fit([known[place] for place in fitted_on], accuracy)
        for place in held_out:
            trial = known[place]
            outcomes[place] = Outcome(trial, *calibration.rate(trial.signals, trial.ceiling))
    return [outcomes[place] for place in range(len(known))]


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Shares and accuracies in percent, over the questions that have an answer."""
    usual = sorted((o for o in outcomes if o.trial.is_answerable), key=lambda outcome: -outcome.confidence)
    impossible = [outcome for outcome in outcomes if not outcome.trial.is_answerable]

    def figures(part: Sequence[Outcome]) -> dict[str, float | None]:
        right = sum(outcome.trial.is_right for outcome in part)
        return {
            "share": round(100 * len(part) / max(1, len(usual)), 1),
            "right": round(100 * right / len(part), 1) if part else None,
        }

    return {
        "questions": len(usual),
        "by_status": {status.value: figures([o for o in usual if o.status is status]) for status in Status},
        "most_confident": [figures(usual[: round(len(usual) * tenths / 10)]) for tenths in range(1, 11)],
        "unanswerable": {status.value: sum(o.status is status for o in impossible) for status in Status},
    }


def store(folder: ModelFolder, calibration: Calibration, report: dict[str, Any]) -> None:
    manifest = read_json(folder.path / MANIFEST)
    manifest["record"]["confidence"] = asdict(calibration) | {"cross_validated": report}
    with write_atomically(folder.path / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=1) + "\n")
