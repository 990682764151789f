from dataclasses import replace
from datetime import date

import sketchsql
from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.interfaces.web import examples
from sketchsql.interfaces.web.charts import chart_for
from sketchsql.synthesis import synthesize

TODAY = date(2026, 6, 15)


class Oracle:
    """Knows the query behind each made-up question, and gives what `distort` makes of it."""

    use_labels = False

    def __init__(self, monkeypatch, distort=lambda query: query, log_probability=-0.001):
        self._known, self._distort, self._log_probability = {}, distort, log_probability
        monkeypatch.setattr(examples, "synthesize", self._overhear)
        monkeypatch.setattr(examples, "_CANDIDATES_PER_KIND", 30)
        monkeypatch.setattr(examples, "_TRIES_PER_KIND", 8)

    def _overhear(self, *arguments, **options):
        for pair in synthesize(*arguments, **options):
            self._known[pair.question.lower().rstrip(".?")] = pair.query
            yield pair

    def parse(self, linking, context):
        query = self._distort(self._known[linking.question.lower().rstrip("?")])
        return Parse((ScoredQuery(query, self._log_probability),), 0.999)


def made(oracle):
    with sketchsql.connect("demo", model=oracle, today=TODAY) as demo:
        answers = [demo.ask(question) for question in examples.example_questions(demo, TODAY)]
        return answers, demo.schema


def test_a_model_that_is_right_gets_varied_examples_and_a_chart_first(monkeypatch):
    answers, schema = made(Oracle(monkeypatch))
    assert len({answer.query for answer in answers}) == examples.COUNT
    assert all(answer.status == "answered" and answer.rows for answer in answers)
    assert chart_for(answers[0], schema)


def test_a_wrong_answer_is_not_offered(monkeypatch):
    assert made(Oracle(monkeypatch, lambda query: replace(query, items=query.items * 2)))[0] == []


def test_nor_is_an_unsure_one(monkeypatch):
    assert made(Oracle(monkeypatch, log_probability=-2))[0] == []


def test_the_database_is_spared_once_the_time_is_spent(monkeypatch):
    monkeypatch.setattr(examples, "SECONDS_IN_ALL", 0)
    assert len(made(Oracle(monkeypatch))[0]) <= 1
