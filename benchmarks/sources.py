"""The cost of opening a wide and a long source and working out their types.

Usage: python benchmarks/sources.py [ROWS]
"""

import os
import resource
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from sketchsql.data.source import open_source

KINDS = {
    "INT": "n * 7",
    "REAL": "n / 3.0",
    "TEXT": "'name ' || (n % 1000000)",
    "DATE": "date(2460000 + n % 900)",
    "CHAR(1)": "iif(n % 3, 'Y', 'N')",
}


def create_table(name: str, repeats: int, rows: int) -> str:
    columns = ", ".join(f"field_{n} {kind}" for n, kind in enumerate(list(KINDS) * repeats))
    counting = f"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < {rows})"
    cells = ", ".join(list(KINDS.values()) * repeats)
    return f"CREATE TABLE {name} ({columns}); {counting} INSERT INTO {name} SELECT {cells} FROM r;"


def build(path: Path, script: str) -> Path:
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {script} COMMIT;")
    return path


def measure(label: str, source: Path) -> None:
    for attempt in ("first", "again"):
        wall, cpu = time.perf_counter(), time.process_time()
        with open_source(source) as database:
            tables = len(database.schema.tables)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{label}, {attempt}: {tables} tables, {wall:.2f} s, {cpu:.2f} s of CPU, peak {peak:.0f} MB")


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKETCHSQL_CACHE_DIR"] = folder
        wide = "".join(create_table(f"table_{n}", 4, 200) for n in range(1000))
        measure("SQLite, 20 columns a table", build(Path(folder, "wide.db"), wide))
        long = build(Path(folder, "long.db"), create_table("events", 1, rows))
        measure(f"SQLite, {rows:,} rows", long)
        with Path(folder, "long.csv").open("w") as file, closing(sqlite3.connect(long)) as connection:
            file.write("size,weight,title,day,gift\n")
            lines = (
                "SELECT printf('%d,%.2f,%s,%s,%s', field_0, field_1, field_2, field_3, field_4) FROM events"
            )
            file.writelines(f"{line}\n" for (line,) in connection.execute(lines))
        measure(f"CSV, {rows:,} rows", Path(folder, "long.csv"))


if __name__ == "__main__":
    main()
