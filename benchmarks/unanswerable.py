"""How many of 100 questions that the demo database or Query cannot answer come back as `answered`.

    python benchmarks/unanswerable.py [MODEL]

The questions, in unanswerable.txt, are model-labelled. Neither training nor any rule draws on them.
"""

import sys
from collections import Counter
from pathlib import Path

import sketchsql


def main(model: str = "default") -> None:
    statuses: Counter[str] = Counter()
    with sketchsql.connect("demo", model=model) as connection:
        for question in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
            answer = connection.translate(question)
            statuses[str(answer.status)] += 1
            if answer.status == "answered":
                print(f"{question}\n    {answer.reading}")
    print(dict(statuses))


if __name__ == "__main__":
    main(*sys.argv[1:])
