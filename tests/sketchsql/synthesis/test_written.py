from datetime import date
from random import Random

import pytest

from sketchsql.context import Context
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.linking.gold import points_at
from sketchsql.query import tree as q
from sketchsql.query.reader import read_sql
from sketchsql.query.walk import walk
from sketchsql.synthesis.blueprints import blueprints
from sketchsql.synthesis.house_style import HouseStyle
from sketchsql.synthesis.pair_names import PairNames
from sketchsql.synthesis.sample_rows import TODAY
from sketchsql.synthesis.schemas import build_business
from sketchsql.synthesis.shorthand import read_shorthand
from sketchsql.synthesis.written import written_pairs, written_queries

MAY = q.Period(date(2026, 5, 1), date(2026, 5, 31))


@pytest.mark.parametrize(("held_out", "at_least"), [(False, 1800), (True, 150)])
def test_every_pair_runs_and_a_sample_is_read_back(held_out, at_least):
    questions = unanswerable = 0
    for database, hints, examples in written_pairs(held_out, seed=1):
        graph = KeyGraph(complete_schema(database, hints))
        for example in examples:
            assert not set(example.question) & set("{}[]")
            assert example.answerable == (example.query is not None)
            if example.answerable:
                database.run(example.query)
        for example in filter(lambda example: example.answerable, examples[::15]):
            read_sql(example.query, graph, today=example.today)
        questions += len(examples)
        unanswerable += sum(not example.answerable for example in examples)
    assert questions >= at_least
    assert 0.03 < unanswerable / questions < 0.1


def test_the_linker_offers_the_literals():
    """A few need a form of a word that the linker does not know, such as "win" for "won"."""
    literals, missed = 0, []
    for blueprint in Random(0).sample(blueprints(), 10):
        business = build_business(blueprint, seed=2)
        context = Context(business.database, business.hints)
        for question, query in written_queries(business, context.graph, seed=2):
            nodes = list(walk(query)) if query else []
            columns = [node for node in nodes if isinstance(node, q.Column)]
            for literal in (node for node in nodes if isinstance(node, q.Literal)):
                literals += 1
                candidates = context.linker.link(question, TODAY).candidates
                if not any(points_at(c, column, literal) for c in candidates for column in columns):
                    missed.append((question, literal))
    assert len(missed) < literals / 100, missed


@pytest.fixture
def payroll(monkeypatch):
    """Reads shorthand against the payroll business under its blueprint's own names."""
    monkeypatch.setattr(HouseStyle, "draw", lambda _: HouseStyle())
    business = build_business(next(b for b in blueprints() if b.name == "payroll"), seed=0)
    graph = KeyGraph(complete_schema(business.database))

    def read(text):
        return read_shorthand(text, PairNames(business, graph.schema, text), lambda *_: (MAY,))

    return read, graph


@pytest.mark.parametrize(
    ("shorthand", "sql"),
    [
        ("payslips where bonus is not null", "SELECT * FROM payslips WHERE bonus IS NOT NULL"),
        (
            "employees top 1 by salary",
            "SELECT first_name, last_name FROM employees ORDER BY salary DESC LIMIT 1",
        ),
        (
            "departments, avg(salary) bottom 3",
            "SELECT name, avg(salary) FROM departments d JOIN employees ON d.id = department_id"
            " GROUP BY d.id ORDER BY avg(salary) LIMIT 3",
        ),
        (
            "departments where not has(employees, job_title='Intern')",
            "SELECT name FROM departments WHERE id NOT IN"
            " (SELECT department_id FROM employees WHERE job_title = 'Intern')",
        ),
        (
            "month(pay_date), sum(gross_pay-tax) where pay_date=?",
            "SELECT strftime('%Y-%m', pay_date), sum(gross_pay - tax) FROM payslips"
            " WHERE pay_date BETWEEN '2026-05-01' AND '2026-05-31' GROUP BY 1",
        ),
        (
            "pct(leave_requests, not is_approved)",
            "SELECT 100 * count(CASE WHEN is_approved = 0 THEN 1 END) / count(*) FROM leave_requests",
        ),
        (
            "employees.email where employees.salary>manager.salary",
            "SELECT e.email FROM employees e JOIN employees m ON e.manager_id = m.id"
            " WHERE e.salary > m.salary",
        ),
    ],
)
def test_shorthand_means_the_longer_sql(payroll, shorthand, sql):
    read, graph = payroll
    assert read(shorthand) == read_sql(sql, graph)


def test_a_column_that_no_table_has_is_refused(payroll):
    read, _ = payroll
    with pytest.raises(ValueError, match="wages must name one column"):
        read("sum(wages)")
