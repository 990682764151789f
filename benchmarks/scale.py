"""Time and memory on a very wide database and on a very long one, through Python and the command line.

Every measurement is a fresh process, with an empty cache unless it says "later". The databases are built
once, in --work. With --no-model, only linking and narrowing run, and "the same" compares the model's input.
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

TODAY = date(2014, 1, 1)
NARROWED_COLUMNS = 80
PARTS = ("question", "again", "linking")
"""Each question whole, then each a second time, then its linking alone."""
SUBJECTS = """
    asset audit batch booking budget campaign claim contract coupon device event fleet grant incident lease
    license machine meter parcel patient payroll permit policy project quote recipe route sensor shift
    shipment survey ticket vendor visit voucher warranty
""".split()  # noqa: SIM905
FACETS = """
    archive batch change detail draft entry export history import item link log map note plan queue rate
    record report request review rule schedule setting snapshot stage summary
""".split()  # noqa: SIM905
TEXT_COLUMNS = """
    name title description status type code city country email phone category region owner currency channel
    priority
""".split()  # noqa: SIM905
NUMBER_COLUMNS = """
    amount total quantity price score weight duration version rank balance cost level
""".split()  # noqa: SIM905
WORDS = """
    active closed pending north south blue green alpha beta standard premium basic retail urgent
""".split()  # noqa: SIM905
SYLLABLES = [c + v + end for c in "bdfgklmnprstvz" for v in "aeiou" for end in ("", "n", "r")]


def build_wide(path, chinook, tables, rows):
    """Chinook among tables that have its commonest column names, in chains of ten joined by keys."""
    shutil.copyfile(chinook, path)
    rng = random.Random(0)
    names = [
        f"{s}_{f}{suffix}"
        for suffix in ["", *(f"_{n}" for n in range(2, 12))]
        for s in SUBJECTS
        for f in FACETS
    ]
    with closing(sqlite3.connect(path)) as database, database:
        for number, name in enumerate(names[:tables]):
            parent = names[number - 1] if number % 10 else None
            texts, numbers = rng.sample(TEXT_COLUMNS, 9), rng.sample(NUMBER_COLUMNS, 8)
            columns = [
                "id INTEGER PRIMARY KEY",
                f"{parent}_id INTEGER REFERENCES {parent}" if parent else "batch_size INTEGER",
                "created_at DATE",
                *(f"{column} TEXT" for column in texts),
                *(f"{column} REAL" for column in numbers),
            ]
            database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            cells = (
                (
                    row,
                    rng.randint(1, rows),
                    f"2013-{rng.randint(1, 12):02}-15",
                    f"{invented(rng)} {invented(rng)}",
                    *rng.choices(WORDS, k=8),
                    *(rng.randint(0, 40) / rng.choice((1, 4)) for _ in numbers),
                )
                for row in range(1, rows + 1)
            )
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * 20)})", cells)


def invented(rng, syllables=3):
    return "".join(rng.choices(SYLLABLES, k=syllables)).title()


def distinct_names(count):
    rng = random.Random(0)
    names = {}
    while len(names) < count:
        names[f"{invented(rng, 2)} {invented(rng)}"] = None
    return list(names)


def build_long(path, rows, distinct):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TEMP TABLE names (id INTEGER PRIMARY KEY, name)")
        database.executemany("INSERT INTO names VALUES (?, ?)", enumerate(distinct_names(distinct)))
        database.execute(
            "CREATE TABLE orders"
            " (id INTEGER PRIMARY KEY, customer_name TEXT, status TEXT, amount REAL, ordered_on DATE)"
        )
        database.execute(
            f"""WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter LIMIT {rows})
            INSERT INTO orders SELECT n + 1, name,
                CASE n % 7 WHEN 0 THEN 'refunded' WHEN 1 THEN 'open' ELSE 'paid' END,
                n * 7919 % 100000 / 100.0, date('2013-01-01', '+' || (n % 365) || ' days')
            FROM counter CROSS JOIN names ON names.id = n % {distinct}"""
        )


def built(path, build, *arguments):
    if not path.exists():
        draft = path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        with ProcessPoolExecutor(1) as pool:  # a child inherits its parent's peak memory, so keep ours low
            pool.submit(build, draft, *arguments).result()
        draft.rename(path)
    return path


def child():
    """Answers the questions on standard input, and prints the answers with their times."""
    job = json.load(sys.stdin)
    if job["model"]:
        import sketchsql

        connection = sketchsql.connect(job["source"], model=job["model"], today=TODAY)
        context = connection.context

        def answer(question):
            return connection.translate(question).sql

    else:
        from sketchsql.context import Context
        from sketchsql.data.source import open_source
        from sketchsql.linking.narrow import narrow

        context = Context(open_source(job["source"]))

        def answer(question):
            linking = context.linker.link(question, TODAY)
            kept = narrow(linking, context.graph, NARROWED_COLUMNS)
            cells = [
                [(column, cell) for column, cell in c.cells.items() if column.table in kept]
                for c in linking.candidates
            ]
            return repr((kept, [link for link in linking.names if link.target.table in kept], cells))

    def each(task):
        """The outcome for each question, and its milliseconds on the clock and of CPU."""
        outcomes, clock, cpu = [], [], []
        for question in job["questions"]:
            started = time.perf_counter(), time.process_time()
            outcomes.append(task(question))
            clock.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.process_time() - started[1]))
        return outcomes, {"clock": statistics.mean(clock), "cpu": statistics.mean(cpu), "slowest": max(cpu)}

    answer(job["questions"][0])
    result = {"first": time.time(), "first cpu": time.process_time()}
    result["answers"], result["question"] = each(answer)
    _, result["again"] = each(answer)
    linkings, result["linking"] = each(lambda question: context.linker.link(question, TODAY))
    result["cells"] = [
        [cell.value.value for c in one.candidates for cell in c.cells.values()] for one in linkings
    ]
    json.dump(result, sys.stdout)


def run(command, cache, text=""):
    """The output of a process, when it started, and its seconds, CPU seconds and peak megabytes."""
    environment = os.environ | {"SKETCHSQL_CACHE_DIR": str(cache)}
    started = time.time()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        process.stdin.write(text)
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or not output:
        raise SystemExit(f"Failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, started, time.time() - started, usage.ru_utime + usage.ru_stime, megabytes


def through_python(label, source, questions, model, cache):
    job = json.dumps({"source": str(source), "questions": questions, "model": model})
    output, started, _, _, megabytes = run([sys.executable, __file__, "--child"], cache, job)
    result = json.loads(output)
    print(
        f"{label}: first answer in {result['first'] - started:.1f} s"
        f" ({result['first cpu']:.1f} of CPU), {megabytes:.0f} MB"
    )
    for part in PARTS:
        print(
            "    {:8} {clock:7.2f} ms ({cpu:.2f} of CPU, at most {slowest:.1f})".format(part, **result[part]),
            flush=True,
        )
    return result


def through_command_line(label, source, question, model, cache):
    main = "from sketchsql.interfaces.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        main,
        "ask",
        str(source),
        question,
        "--model",
        model,
        "--today",
        str(TODAY),
        "--json",
    ]
    for when in ("first", "later"):
        output, _, seconds, cpu, megabytes = run(command, cache)
        print(f"{label}, {when} ask command: {seconds:.1f} s ({cpu:.1f} of CPU), {megabytes:.0f} MB")
    return json.loads(output)


def measure_wide(arguments, caches):
    spider = arguments.data / "spider"
    chinook = spider / "database/chinook_1/chinook_1.sqlite"
    examples = json.loads((spider / "train_spider.json").read_text(encoding="utf-8"))
    questions = [example["question"] for example in examples if example["db_id"] == "chinook_1"]
    size = arguments.tables, arguments.rows_each
    wide = built(arguments.work / "wide-{}-{}.sqlite".format(*size), build_wide, chinook, *size)
    alone = through_python("Chinook alone", chinook, questions, arguments.model, caches / "alone")
    among = through_python(
        f"among {arguments.tables:,} tables", wide, questions, arguments.model, caches / "wide"
    )
    through_python("the same, later", wide, questions[:1], arguments.model, caches / "wide")
    changed = [
        q for q, one, other in zip(questions, alone["answers"], among["answers"], strict=True) if one != other
    ]
    ratios = ", ".join(f"{part} {among[part]['cpu'] / alone[part]['cpu']:.2f}" for part in PARTS)
    print(
        f"The same for {len(questions) - len(changed)} of {len(questions)} questions."
        f" CPU against Chinook alone: {ratios}"
    )
    for question in changed:
        print(f"    changed: {question}")
    if arguments.model:
        rows = [
            through_command_line(label, source, questions[0], arguments.model, caches / label)["rows"]
            for label, source in (("Chinook", chinook), ("among many", wide))
        ]
        print(f"The command line gives {'the same' if rows[0] == rows[1] else 'DIFFERENT'} rows")


def measure_long(arguments, caches):
    size = arguments.rows, arguments.names
    long = built(arguments.work / "long-{}-{}.sqlite".format(*size), build_long, *size)
    rows = random.Random(0).sample(range(1, arguments.rows + 1), 60)
    with closing(sqlite3.connect(long)) as database:
        names = [
            database.execute("SELECT customer_name FROM orders WHERE id = ?", (n,)).fetchone()[0]
            for n in rows
        ]
    spellings = (
        str,
        str.lower,
        lambda name: name[:-3] + name[-2] + name[-3] + name[-1],
    )  # the last is a typo
    questions = [
        f"total amount of paid orders for {spellings[at % 3](name)}" for at, name in enumerate(names)
    ]
    through_python(f"{arguments.rows:,} rows", long, questions, arguments.model, caches / "long")
    later = through_python("the same, later", long, questions, arguments.model, caches / "long")
    linked = sum(name in cells for name, cells in zip(names, later["cells"], strict=True))
    print(
        f"{linked} of {len(names)} names linked to their cell"
        " (a third each as stored, in lower case and with a typo)"
    )
    if arguments.model:
        through_command_line("long", long, questions[0], arguments.model, caches / "long command")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SKETCHSQL_DATA"))
    parser.add_argument("--work", type=Path, help="a folder that keeps the databases between runs (1 GB)")
    parser.add_argument("--only", choices=["wide", "long"])
    parser.add_argument("--model", default="default")
    parser.add_argument("--no-model", dest="model", action="store_const", const=None)
    parser.add_argument("--tables", type=int, default=1_000)
    parser.add_argument("--rows-each", type=int, default=50)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--names", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.data is None and arguments.only != "long":
        parser.error("give the data folder, or set SKETCHSQL_DATA")
    with tempfile.TemporaryDirectory() as scratch:
        arguments.work = arguments.work or Path(scratch)
        arguments.work.mkdir(parents=True, exist_ok=True)
        if arguments.only != "long":
            measure_wide(arguments, Path(scratch))
        if arguments.only != "wide":
            measure_long(arguments, Path(scratch))


if __name__ == "__main__":
    child() if sys.argv[1:] == ["--child"] else main()
