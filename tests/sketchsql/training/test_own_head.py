import re
from pathlib import Path

from sketchsql.data.examples import Example, write_examples

PAGE = Path(__file__).parents[3] / "docs" / "heads.md"


def counts(wording, tables):
    return [Example(wording.format(table), query=f"SELECT count(*) FROM {table}") for table in tables]


def test_the_documented_head_trains_and_is_scored_without_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = ["orders", "customers", "cities", "categories", "transfers"]
    beyond_it = Example("the cities", query="SELECT name FROM cities")
    write_examples(
        "train.jsonl", [*counts("how many {}", tables), *counts("count the {}", tables), beyond_it]
    )
    write_examples("dev.jsonl", counts("how many {} are there", ["customers", "orders", "products"]))
    program = {}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], program)
    assert program["scores"]["execution"] == 100
    assert program["answer"].plain_sql == "SELECT COUNT(*) FROM products"
    assert not list(tmp_path.glob("model/*.onnx"))
