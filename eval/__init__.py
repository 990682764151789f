"""Metrics and reports, for any system's SQL."""

from sketchsql.eval.comparison import Difference, compare_reports
from sketchsql.eval.predictions import Prediction
from sketchsql.eval.report import Report, Scored
from sketchsql.eval.scoring import evaluate

__all__ = ["Difference", "Prediction", "Report", "Scored", "compare_reports", "evaluate"]
