"""Speed and memory beside T5-small in CTranslate2, on Spider dev, in one run.

    python benchmarks/speed.py DATA [--model DIR] [--questions N] [--t5 DIR]

T5 runs in int8 on two threads, greedily. It is given the question and the schema's names, and is forced to
write as many tokens as the gold query has. Its weights are those of the public checkpoint, which changes
nothing about the time. The first run downloads and converts it, which needs ctranslate2, sentencepiece and
the train extra. Every row of the report is a process of its own, and peak memory is that of the largest
process in it. "Cold" is with an empty sketchsql cache. Run it on an idle machine.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

T5 = "google-t5/t5-small"
T5_BATCH = 16
ASKED = ("how many customers are there", "top 5 customers by spend in 2025", "units sold per category")
SKETCHSQL = str(Path(sys.executable).with_name("sketchsql"))


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(*command: object, cache: Path | None = None) -> Run:
    environment = os.environ | ({"SKETCHSQL_CACHE_DIR": str(cache)} if cache else {})
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read())


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def convert_t5(folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from huggingface_hub import hf_hub_download

    TransformersConverter(T5).convert(str(folder), quantization="int8", force=True)
    (folder / "spiece.model").write_bytes(Path(hf_hub_download(T5, "spiece.model")).read_bytes())


def time_t5(examples: list[dict[str, str]], spider: Path, folder: Path, batch: int) -> list[float]:
    """Seconds for each question. A batch holds queries of like length, and is forced to their mean."""
    import ctranslate2
    import sentencepiece

    pieces = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=2)
    schemas = {
        schema["db_id"]: " | ".join(
            f"{table} : {' , '.join(name for at, name in schema['column_names_original'] if at == place)}"
            for place, table in enumerate(schema["table_names_original"])
        ).lower()
        for schema in json.loads((spider / "tables.json").read_text())
    }
    work = sorted(
        (len(pieces.encode(" ".join(e["query"].lower().split()))), f"{e['question']} | {schemas[e['db_id']]}")
        for e in examples
    )

    def translate(part: list[tuple[int, str]]) -> None:
        length = round(statistics.mean(size for size, _ in part))
        tokens = [[*pieces.encode(text, out_type=str), "</s>"] for _, text in part]
        translator.translate_batch(
            tokens, beam_size=1, min_decoding_length=length, max_decoding_length=length
        )

    parts = [work[start : start + batch] for start in range(0, len(work), batch)]
    return [share for part in parts for share in [timed(partial(translate, part)) / len(part)] * len(part)]


def time_python(examples: list[dict[str, str]], spider: Path, model: str) -> list[float]:
    """Seconds for each question, once its database is open and has answered one."""
    import sketchsql
    from sketchsql.inference.model import load_model

    parser, connections, seconds = load_model(model, threads=2), {}, []
    for example in examples:
        if (db_id := example["db_id"]) not in connections:
            connections[db_id] = sketchsql.connect(
                spider / "database" / db_id / f"{db_id}.sqlite", model=parser
            )
            connections[db_id].translate("how many rows are there")
        seconds.append(timed(partial(connections[db_id].translate, example["question"])))
    return seconds


def spread(seconds: Sequence[float]) -> str:
    ordered = sorted(1000 * value for value in seconds)
    p95 = ordered[min(len(ordered) - 1, int(0.95 * len(ordered)))]
    return f"mean {statistics.mean(ordered):.1f} ms, median {statistics.median(ordered):.1f}, p95 {p95:.1f}"


def report(label: str, result: Run, remark: str = "") -> None:
    figures = f"{result.seconds:8.2f} s {result.cpu_seconds:8.2f} s {result.megabytes:6.0f} MB"
    print(f"{label:34}{figures}   {remark}", flush=True)


def compare(options: argparse.Namespace, count: int, questions: Path, scratch: Path) -> None:
    spider = options.data / "spider"
    own = (sys.executable, __file__, options.data, "--model", options.model, "--t5", options.t5)
    own += ("--questions", count, "--part")
    if not (options.t5 / "spiece.model").exists():
        run(*own, "convert")
    print(f"{count:,} questions, {os.cpu_count()} cores{'wall':>20}{'CPU':>11}{'peak':>10}")
    t5 = run(*own, "t5")
    report("T5-small, singly", t5, spread(json.loads(t5.output)))
    batched = run(*own, "t5-batched")
    report(f"T5-small, batches of {T5_BATCH}", batched, spread(json.loads(batched.output)))

    cache = scratch / "cache"
    predict = (SKETCHSQL, "predict", questions, "--db-dir", spider / "database", "--model", options.model)
    predict += ("--tables", spider / "tables.json")
    outputs = set()
    for label, more in (("cold", ()), ("warm", ()), ("warm, one worker", ("--workers", 1))):
        result = run(*predict, *more, cache=cache)
        outputs.add(result.output)
        ratios = (
            f"{t5.seconds / result.seconds:.1f}x T5 singly, {batched.seconds / result.seconds:.1f}x batched"
        )
        report(f"predict, {label}", result, ratios)
    if len(outputs) > 1:
        sys.exit("The runs of predict gave different answers.")
    python = run(*own, "python", cache=cache)
    report("Python, warm, singly", python, spread(json.loads(python.output)))

    script = "import sys, sketchsql; sketchsql.connect('demo', model=sys.argv[1]).ask(sys.argv[2])"
    for label, command in (
        ("ask, a fresh process", (SKETCHSQL, "ask", "demo", "--model", options.model)),
        ("Python, a fresh process", (sys.executable, "-c", script, options.model)),
    ):
        runs = sorted(run(*command, question, cache=cache) for question in ASKED * options.repeats)
        report(label, runs[len(runs) // 2], spread([result.seconds for result in runs]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SKETCHSQL_DATA"))
    parser.add_argument("--model", default="default")
    parser.add_argument("--questions", type=int, help="take this many, evenly spread; by default, all")
    parser.add_argument("--repeats", type=int, default=7, help="fresh processes for each of three questions")
    parser.add_argument("--t5", type=Path, default=Path("build/t5-small-int8"), help="where T5 is kept")
    parser.add_argument("--part", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.data is None:
        parser.error("give the data folder, or set SKETCHSQL_DATA")
    spider = options.data / "spider"
    dev: list[Any] = json.loads((spider / "dev.json").read_text())
    count = min(options.questions or len(dev), len(dev))
    examples = [dev[place * len(dev) // count] for place in range(count)]
    match options.part:
        case "convert":
            convert_t5(options.t5)
        case "t5" | "t5-batched":
            print(json.dumps(time_t5(examples, spider, options.t5, 1 if options.part == "t5" else T5_BATCH)))
        case "python":
            print(json.dumps(time_python(examples, spider, options.model)))
        case _:
            with tempfile.TemporaryDirectory() as scratch:
                questions = Path(scratch, "questions.json")
                questions.write_text(json.dumps(examples))
                compare(options, count, questions, Path(scratch))


if __name__ == "__main__":
    main()
