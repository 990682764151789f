"""How closely `sketchsql.eval` agrees with Spider's official scorer, on published systems' dev predictions.

    python benchmarks/scorer_agreement.py [DATA] [-v]

DATA holds `spider/` and `scorer-verdicts/`. Exits 1 if a target is missed.
"""

import csv
import json
import sys
import time
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.data.examples import Example, read_examples
from sketchsql.eval import Prediction, evaluate


def check(system: Path, gold: list[Example], catalog: Catalog, verbose: bool) -> bool:
    predictions = [Prediction(line) for line in system.read_text(encoding="utf-8").splitlines()]
    with system.with_suffix(".tsv").open(encoding="utf-8") as file:
        official = list(csv.DictReader(file, delimiter="\t"))
    start = time.process_time()
    report = evaluate(gold, predictions, catalog)
    seconds = time.process_time() - start
    kept = evaluate(gold, predictions, catalog, keep_distinct=True)
    print(
        f"{system.stem}: exact match {report.exact_match:.1f}, execution {report.execution:.1f}",
        f"({seconds:.1f} s of CPU)",
    )

    everything = range(len(gold))
    parsed = [i for i in everything if official[i]["parsed"] == "1"]
    exact = [s.exact_match for s in report.examples]
    checks = (
        ("hardness", "hardness", [s.hardness for s in report.examples], everything, 100),
        ("parser reads it", "parsed", [s.official_cause is None for s in report.examples], everything, 0),
        ("exact match, lines it reads", "exact_match", exact, parsed, 99.5),
        ("exact match, all lines", "exact_match", exact, everything, 99.5),
        ("execution", "execution", [s.execution for s in report.examples], everything, 99.5),
        (
            "execution, DISTINCT kept",
            "execution_keep_distinct",
            [s.execution for s in kept.examples],
            everything,
            99.5,
        ),
    )
    met = True
    for title, column, ours, lines, target in checks:
        differing = [
            i
            for i in lines
            if ours[i] != {"0": False, "1": True}.get(official[i][column], official[i][column])
        ]
        agreement = 100 * (1 - len(differing) / len(lines))
        met &= agreement >= target
        print(f"  {title:30}{agreement:7.2f}%  ({len(differing)} of {len(lines)} differ)")
        for i in differing if verbose else ():
            scored = report.examples[i]
            print(f"    line {i + 1}: ours {ours[i]} ({scored.official_cause}, {scored.error})")
            print(f"      gold {gold[i].query}\n      pred {predictions[i].plain_sql}")

    components = json.loads(system.with_suffix(".components.json").read_text(encoding="utf-8"))
    gap, name = max(
        (abs(getattr(report.components[name], figure) - 100 * value), f"{name} {figure}")
        for name, figures in components.items()
        for figure, value in figures.items()
    )
    print(f"  {'largest component gap':30}{gap:7.2f}   ({name})")
    return met and gap <= 0.5


@click.command(help=__doc__)
@click.argument("data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, path_type=Path))
@click.option("-v", "--verbose", is_flag=True, help="Show each line that differs.")
def main(data: Path, verbose: bool) -> None:
    systems = sorted((data / "scorer-verdicts").glob("*.sql"))
    if not systems:
        raise click.UsageError(f"no predictions in {data / 'scorer-verdicts'}")
    gold = read_examples(data / "spider/dev.json")
    catalog = Catalog(db_dir=data / "spider/database", tables=data / "spider/tables.json")
    met = [check(system, gold, catalog, verbose) for system in systems]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
