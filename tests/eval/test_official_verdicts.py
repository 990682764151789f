import csv
import json

import pytest

from sketchsql.data.catalog import Catalog
from sketchsql.eval import evaluate
from sketchsql.eval.files import read_gold, read_predictions


@pytest.mark.parametrize("system", ["din-sql", "graphix-3b", "resdsql-base"])
def test_agrees_with_the_official_scorer(public_data, system):
    spider, stem = public_data / "spider", public_data / "scorer-verdicts" / system
    if not stem.parent.is_dir():
        pytest.skip("needs the official scorer's verdicts, in scorer-verdicts/")
    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        gold = read_gold(spider / "dev.json", catalog)
        report = evaluate(gold, read_predictions(stem.with_suffix(".sql"), gold), catalog)

    official = csv.DictReader(stem.with_suffix(".tsv").read_text().splitlines(), delimiter="\t")
    assert [(s.hardness, s.official_cause is None, s.exact_match, s.execution) for s in report.examples] == [
        (line["hardness"], *(line[key] == "1" for key in ("parsed", "exact_match", "execution")))
        for line in official
    ]
    for name, figures in json.loads(stem.with_suffix(".components.json").read_text()).items():
        ours = report.components[name]
        expected = 100 * figures["precision"], 100 * figures["recall"]
        assert (ours.precision, ours.recall) == pytest.approx(expected, abs=0.01), name
