"""Accuracy on businesses and wordings that training never sees, construct by construct.

    python benchmarks/held_out.py [--model DIR] [--head HEAD] [--misses]

An answer is right when its rows hold the gold query's, extra columns being free. The pairs are model-
labelled, and written like the training pairs, so these figures steer work and overstate real accuracy.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator

import sketchsql
from sketchsql.context import Context
from sketchsql.data.database import Row
from sketchsql.data.errors import SketchSQLError
from sketchsql.inference.model import load_model
from sketchsql.query import tree as q
from sketchsql.synthesis import synthesize
from sketchsql.synthesis.blueprints import blueprints
from sketchsql.synthesis.sample_rows import TODAY
from sketchsql.synthesis.schemas import Business, build_business, unaided
from sketchsql.synthesis.written import written_queries


def cases(business: Business, count: int, seed: int) -> Iterator[tuple[str, str, q.Query | None]]:
    context = Context(business.database, business.hints)
    for question, query in written_queries(business, context.graph, seed):
        yield "freely written", question, query
    for pair in synthesize(context, count, seed, TODAY, held_out=True):
        yield pair.construct, pair.question, pair.query


def holds(found: list[Row], wanted: list[Row]) -> bool:
    columns = [Counter(column) for column in zip(*found, strict=True)]
    return len(found) == len(wanted) and all(
        Counter(column) in columns for column in zip(*wanted, strict=True)
    )


def is_right(connection: sketchsql.Connection, question: str, gold: q.Query | None) -> tuple[bool, str]:
    """With what was answered."""
    try:
        answer = connection.ask(question, max_rows=None)
    except SketchSQLError as error:
        return False, f"failed: {error}"
    said = f"{answer.status}: {answer.plain_sql}"
    if gold is None:
        return answer.status != "answered", said
    return answer.ran and holds(answer.rows, connection.run(gold, max_rows=None).rows), said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--head")
    parser.add_argument("--count", type=int, default=200, help="synthesized pairs for each business")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    model = load_model(options.model, options.head)
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for blueprint in blueprints(held_out=True):
        business = build_business(blueprint, options.seed)
        database = unaided(business.database, business.hints).database
        connection = sketchsql.connect(database, model=model, hints=business.hints, today=TODAY)
        for construct, question, gold in cases(business, options.count, options.seed):
            right, answer = is_right(connection, question, gold)
            verdicts[construct if gold else "cannot be answered"].append(right)
            if options.misses and not right:
                wanted = gold and connection.plain_sql(gold)
                print(f"[{construct}] {question}\n   {answer}\n   wanted: {wanted}")
    verdicts["all"] = [right for part in verdicts.values() for right in part]
    for construct, part in sorted(verdicts.items(), key=lambda entry: -len(entry[1])):
        print(f"{construct:32}{len(part):5}{100 * sum(part) / len(part):7.1f}%")


if __name__ == "__main__":
    main()
