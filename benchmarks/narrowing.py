"""How often narrowing keeps every table and column of Spider's gold queries."""

import time

from linking import TODAY, parser_for, read_gold

from sketchsql.linking.narrow import narrow
from sketchsql.query import tree as q
from sketchsql.query.walk import walk


def lost_from(gold, kept):
    nodes = list(walk(gold))
    tables = {node.table for node in nodes if isinstance(node, q.Rows | q.Related)}
    tables |= {node.owner for node in nodes if isinstance(node, q.Related)}
    tables |= {table for node in nodes if isinstance(node, q.Select) for table in node.tables}
    columns = {
        node for node in nodes if isinstance(node, q.Column) and node.name not in kept.get(node.table, ())
    }
    return sorted(tables - kept.keys()) + sorted(f"{column.table}.{column.name}" for column in columns)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--budgets", type=int, nargs="+", default=[20, 30, 40, 60, 80])
    arguments = parser.parse_args()
    cases = [
        (context.linker.link(example.question, TODAY), context.graph, gold)
        for example, context, gold in read_gold(arguments)
        if gold is not None
    ]
    print(f"{len(cases)} questions\nbudget  over it  all kept  ms of CPU")
    for budget in arguments.budgets:
        wide = [case for case in cases if sum(1 for _ in case[1].schema.columns()) > budget]
        started = time.process_time()
        kept = [narrow(linking, graph, budget) for linking, graph, _ in wide]
        seconds = time.process_time() - started
        lost = [(case[0].question, lost_from(case[2], names)) for case, names in zip(wide, kept, strict=True)]
        misses = [miss for miss in lost if miss[1]]
        if wide:
            print(
                f"{budget:6} {len(wide):8} {1 - len(misses) / len(wide):9.1%}"
                f" {1000 * seconds / len(wide):10.2f}"
            )
        for question, names in misses if arguments.misses else ():
            print(f"    {question} | {', '.join(names)}")


if __name__ == "__main__":
    main()
