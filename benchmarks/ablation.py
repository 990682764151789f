"""IRNet's ablation on Spider dev: base, + schema linking, + memory pointer, + coarse to fine.

    python benchmarks/ablation.py [DATA] --out DIR [--passes N] [--seed N]

Every row is the irnet preset on one schedule, two rows at a time and one thread each. Dev is scored
once, at the end, so it picks nothing. A row that is already in DIR is not trained again.
"""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from sketchsql.data.catalog import Catalog
from sketchsql.eval.statistics import Share
from sketchsql.eval.summary import figure, interval
from sketchsql.inference.folder import MANIFEST, ModelFolder
from sketchsql.inference.settings import Settings
from sketchsql.training.presets import preset

PUBLISHED = {"base": 40.5, "+ schema linking": 48.5, "+ memory pointer": 51.3, "+ coarse to fine": 53.2}
VECTORS = "vectors/glove.840B.300d.subset.txt.gz"


def row_settings(row: int, passes: float, seed: int) -> Settings:
    """One long epoch holds all the passes over the examples, since each epoch ends by scoring dev."""
    parts = {"linking": row >= 1, "memory_pointer": row >= 2, "coarse_to_fine": row >= 3}
    schedule = {"epochs": 1, "batch_size": 32, "seed": seed, "shares": {"train_spider.json": passes}}
    return preset("irnet").updated(parts | schedule, "the options")


def train_row(data: Path, out: Path, settings: Settings) -> None:
    import torch

    from sketchsql.training.run import train

    torch.set_num_threads(1)
    spider = data / "spider"
    with Catalog(db_dir=spider / "database", tables=spider / "tables.json") as catalog:
        examples, dev = [spider / "train_spider.json"], spider / "dev.json"
        train(examples, catalog, out, settings, dev=dev, vectors=data / VECTORS, resume=True)


@click.command(help=__doc__)
@click.argument(
    "data", envvar="SKETCHSQL_DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="For the four models.")
@click.option("--passes", default=3.0, type=click.FloatRange(0.01), help="Over train_spider.json.")
@click.option("--seed", default=1, type=click.IntRange(0))
def main(data: Path, out: Path, passes: float, seed: int) -> None:
    folders = [out / f"row-{row}-passes-{passes:g}-seed-{seed}" for row in range(len(PUBLISHED))]
    with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [
            pool.submit(train_row, data, folder, row_settings(row, passes, seed))
            for row, folder in enumerate(folders)
            if not (folder / MANIFEST).exists()
        ]
        for run in runs:
            run.result()
    click.echo("| Model | Exact match | 95% interval | Execution | Minutes | Published |")
    click.echo("|---|---|---|---|---|---|")
    for (title, published), folder in zip(PUBLISHED.items(), folders, strict=True):
        record = ModelFolder(folder).record
        scores, (count,) = record["dev_scores"], record["data"]["dev"].values()
        exact = Share(round(scores["exact_match"] * count / 100), count)
        cells = title, figure(exact.percent), interval(exact), figure(scores["execution"]), record["minutes"]
        click.echo(f"| {' | '.join(map(str, cells))} | {published} |")


if __name__ == "__main__":
    main()
