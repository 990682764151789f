import math

import pytest

from sketchsql.heads.search import Found
from sketchsql.inference.pooling import consulted, pooled
from sketchsql.query import tree as q

NAME, CITY = q.Column("customers", "name"), q.Column("customers", "city")


def found(probability, *items):
    return Found(q.Select(items), math.log(probability), ())


def test_heads_that_agree_but_for_order_outvote_one_that_is_surer_alone():
    sketch = [found(0.6, NAME), found(0.4, NAME, CITY)]
    semql = [found(0.5, CITY, NAME), found(0.3, CITY)]
    parse = pooled({"sketch": sketch, "semql": semql}, answerable_logit=0.0)
    assert [(s.query.items, math.exp(s.log_probability), s.heads) for s in parse.queries] == [
        ((CITY, NAME), pytest.approx(0.45), ("sketch", "semql")),
        ((NAME,), pytest.approx(0.3), ("sketch",)),
        ((CITY,), pytest.approx(0.15), ("semql",)),
    ]
    assert parse.answerable == 0.5


@pytest.mark.parametrize(("probability", "asked"), [(0.9, ["sketch"]), (0.4, ["sketch", "semql"])])
def test_the_second_head_is_asked_only_when_the_first_is_in_doubt(probability, asked):
    assert list(consulted(["sketch", "semql"], lambda _: [found(probability, NAME)])) == asked
