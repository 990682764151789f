"""Each example's scores, and the figures that sum them up. Every figure is in percent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import asdict, dataclass
from typing import Any

from sketchsql.data.examples import Example
from sketchsql.eval.answering import Answering
from sketchsql.eval.exact import COMPONENTS, HARDNESS_LEVELS, Verdict
from sketchsql.eval.keywords import CLAUSES
from sketchsql.eval.predictions import Prediction
from sketchsql.eval.statistics import Share

METRICS = {
    "exact_match": "Exact match",
    "execution": "Execution",
    "query_match": "Query match",
    "on_match": "ON match",
    "execution_as_run": "Execution as run",
    "exact_match_any_syntax": "Exact match, any syntax",
}


@dataclass(frozen=True)
class Overlap:
    shared: int
    predicted: int
    gold: int

    @classmethod
    def of(cls, predicted: Set[Hashable], gold: Set[Hashable]) -> Overlap:
        return cls(len(predicted & gold), len(predicted), len(gold))


@dataclass(frozen=True)
class Retrieval:
    """A figure is None when nothing counts toward it."""

    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, precise: Share, recalled: Share) -> Retrieval:
        if not precise.count and not recalled.count:
            return cls(None, None, None)
        precision, recall = precise.percent or 0.0, recalled.percent or 0.0
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision else 0.0)


@dataclass(frozen=True)
class Scored:
    index: int
    example: Example
    prediction: Prediction
    hardness: str | None
    """None if the gold cannot be read."""
    exact_match: bool
    exact_match_any_syntax: bool
    query_match: bool
    on_match: bool | None
    """None if the gold joins nothing."""
    same_tables: bool
    components: dict[str, Verdict]
    keywords: dict[str, Overlap]
    readable: bool
    official_cause: str | None
    """Why Spider's official parser cannot read the prediction."""
    gold_official: bool
    gold_error: str | None = None
    execution: bool | None = None
    execution_as_run: bool | None = None
    error: str | None = None
    """Why the prediction did not run."""

    def verdict(self, metric: str) -> bool | None:
        """None where the metric does not apply, as none does to a question that has no answer."""
        return getattr(self, metric) if self.example.answerable else None

    @property
    def wrong_clauses(self) -> list[str]:
        wrong = [
            name for name, units in self.keywords.items() if not units.shared == units.predicted == units.gold
        ]
        return wrong + ["on"] * (self.on_match is False)

    def to_json(self) -> dict[str, Any]:
        return {
            "index": self.index,
            "db_id": self.example.db_id,
            "question": self.example.question,
            "gold": self.example.query,
            **asdict(self.prediction),
            "hardness": self.hardness,
            **{metric: self.verdict(metric) for metric in METRICS},
            "wrong_clauses": self.wrong_clauses,
            "official_parser_rejects": self.official_cause,
            "error": self.error,
            "gold_error": self.gold_error,
        }


@dataclass(frozen=True)
class Report:
    examples: tuple[Scored, ...]
    keep_distinct: bool = False

    @property
    def count(self) -> int:
        return len(self.examples)

    @property
    def answerable(self) -> list[Scored]:
        return [scored for scored in self.examples if scored.example.answerable]

    @property
    def main_metric(self) -> str:
        """What "right" means where one verdict is needed."""
        return "exact_match" if self.execution is None else "execution"

    def share(self, metric: str) -> Share:
        return Share.of(scored.verdict(metric) for scored in self.examples)

    @property
    def exact_match(self) -> float:
        return self.share("exact_match").percent or 0.0

    @property
    def query_match(self) -> float:
        return self.share("query_match").percent or 0.0

    @property
    def execution(self) -> float | None:
        return self.share("execution").percent

    @property
    def execution_as_run(self) -> float | None:
        return self.share("execution_as_run").percent

    @property
    def on_match(self) -> float | None:
        return self.share("on_match").percent

    @property
    def on_match_given_tables(self) -> Share:
        """ON match where the tables are right, which leaves the choice of keys alone to blame."""
        return Share.of(scored.on_match for scored in self.answerable if scored.same_tables)

    @property
    def by_hardness(self) -> dict[str, Report]:
        return {
            level: Report(tuple(s for s in self.answerable if s.hardness == level), self.keep_distinct)
            for level in HARDNESS_LEVELS
        }

    @property
    def components(self) -> dict[str, Retrieval]:
        return {
            name: Retrieval.of(
                Share.of(
                    s.components[name].passed for s in self.answerable if s.components[name].in_prediction
                ),
                Share.of(s.components[name].passed for s in self.answerable if s.components[name].in_gold),
            )
            for name in COMPONENTS
        }

    @property
    def keyword_f1(self) -> dict[str, Retrieval]:
        figures = {}
        for clause in CLAUSES:
            overlaps = [scored.keywords[clause] for scored in self.answerable]
            shared = sum(overlap.shared for overlap in overlaps)
            figures[clause] = Retrieval.of(
                Share(shared, sum(overlap.predicted for overlap in overlaps)),
                Share(shared, sum(overlap.gold for overlap in overlaps)),
            )
        return figures

    @property
    def official_causes(self) -> dict[str, int]:
        """How many predictions Spider's official parser cannot read, by cause, commonest first."""
        return dict(Counter(s.official_cause for s in self.answerable if s.official_cause).most_common())

    @property
    def problems(self) -> dict[str, int]:
        return {
            "unreadable_gold": sum(s.hardness is None for s in self.answerable),
            "failing_gold": sum(s.hardness is not None and bool(s.gold_error) for s in self.answerable),
            "gold_outside_official_grammar": sum(
                bool(s.hardness) and not s.gold_official for s in self.answerable
            ),
            "unreadable_predictions": sum(not s.readable for s in self.answerable),
            "failing_predictions": sum(s.error is not None for s in self.answerable),
            "predictions_outside_official_grammar": sum(self.official_causes.values()),
        }

    @property
    def answering(self) -> Answering | None:
        """None unless the predictions carry a status or a confidence."""
        metric = self.main_metric
        return Answering.of(metric, [(s.prediction, bool(s.verdict(metric))) for s in self.examples])

    def _headline(self) -> dict[str, Any]:
        return {"count": self.count} | {metric: self.share(metric).percent for metric in METRICS}

    def to_json(self) -> dict[str, Any]:
        answering = self.answering
        return {
            **self._headline(),
            "on_count": self.share("on_match").count,
            "on_match_given_tables": self.on_match_given_tables.percent,
            "intervals": {metric: self.share(metric).interval for metric in METRICS},
            "keep_distinct": self.keep_distinct,
            "keyword_f1": {clause: asdict(figures) for clause, figures in self.keyword_f1.items()},
            "components": {name: asdict(figures) for name, figures in self.components.items()},
            "by_hardness": {level: report._headline() for level, report in self.by_hardness.items()},
            **self.problems,
            "unanswerable": self.count - len(self.answerable),
            "answering": answering and answering.to_json(),
            "official_parser_rejects": self.official_causes,
            "examples": [scored.to_json() for scored in self.examples],
        }
