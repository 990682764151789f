"""A model's scores on examples that it is not trained on."""

from __future__ import annotations

from collections.abc import Sequence

from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example
from sketchsql.eval import Prediction, evaluate
from sketchsql.inference.parse import Parser
from sketchsql.query.plain import plain_sql
from sketchsql.training.lessons import TODAY, Teacher


def dev_scores(parser: Parser, examples: Sequence[Example], teacher: Teacher) -> dict[str, float]:
    """Exact match and query match in percent, and execution where there are rows."""
    predictions = []
    for example in examples:
        context = teacher.context(example.db_id)
        try:
            linking = context.linker.link(example.question, example.today or TODAY)
        except InputError:
            predictions.append(Prediction(""))
        else:
            predictions.append(
                Prediction(plain_sql(parser.parse(linking, context).queries[0].query, context.graph))
            )
    report = evaluate(examples, predictions, teacher.catalog, execute=teacher.catalog.has_rows)
    scores = {
        "exact_match": report.exact_match,
        "query_match": report.query_match,
        "execution": report.execution,
    }
    return {name: round(score, 2) for name, score in scores.items() if score is not None}
