"""A stand-in for a model, and a small shop. Run as a script, it is the command line with that model."""

import json
import math
import multiprocessing
import os
from dataclasses import dataclass, field

from sketchsql.inference.parse import Parse, ScoredQuery
from sketchsql.linking.gold import restate_periods
from sketchsql.query import tree as q
from sketchsql.query.reader import read_sql

SHOP = """
CREATE TABLE customers (
    customer_id INTEGER PRIMARY KEY, name TEXT, city TEXT, segment TEXT, signup_date DATE, is_deleted BOOLEAN
);
CREATE TABLE orders (
    order_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, order_date DATE, status TEXT,
    total REAL
);
INSERT INTO customers VALUES
    (1, 'Ada Moss', 'Lisbon', 'retail', '2024-02-01', 0),
    (2, 'Ben Okafor', 'Porto', 'wholesale', '2024-05-09', 0),
    (3, 'Why Not Ltd', 'Lisbon', 'retail', '2025-01-20', 1);
INSERT INTO orders VALUES
    (1, 1, '2024-03-05', 'shipped', 0.1), (2, 1, '2025-03-07', 'shipped', 0.2),
    (3, 2, '2025-04-01', 'pending', 40);
"""


@dataclass
class Scripted:
    """`script` maps a question to its SQL, or to pairs of SQL and probability. Others get a guess."""

    script: dict = field(default_factory=dict)
    answerable: float = 0.999
    record: dict = field(default_factory=dict)
    use_labels: bool = False

    def parse(self, linking, context):
        guess = q.Select((q.Rows(context.schema.tables[0].name),))
        wanted = self.script.get(linking.question, [(guess, 0.3)])
        if wanted == "crash":
            raise ZeroDivisionError("a bug")
        if wanted == "die in a worker":
            if multiprocessing.parent_process():
                os._exit(9)
            wanted = guess
        queries = []
        for sql, probability in wanted if isinstance(wanted, list) else [(wanted, 0.99)]:
            query = read_sql(sql, context.graph) if isinstance(sql, str) else sql
            queries.append(ScoredQuery(restate_periods(query, linking), math.log(probability)))
        return Parse(tuple(queries), self.answerable)


if __name__ == "__main__":
    from sketchsql.inference import model
    from sketchsql.interfaces.cli import main

    model.load_model = lambda *_: Scripted(json.loads(os.environ["SCRIPT"]))
    main(prog_name="sketchsql")
