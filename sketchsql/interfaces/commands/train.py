"""`sketchsql train`."""

from __future__ import annotations

from pathlib import Path

import click

from sketchsql.data.errors import InputError
from sketchsql.interfaces.extras import require_extra
from sketchsql.interfaces.options import data_options

FILE = click.Path(path_type=Path)


@click.command("train")
@click.argument("examples", nargs=-1, required=True, type=FILE)
@data_options
@click.option("--out", required=True, type=FILE, metavar="DIR", help="The model folder to write.")
@click.option(
    "--preset",
    type=click.Choice(["paper", "lstm", "irnet", "default"]),
    help="[default: lstm; with --from, a short run]",
)
@click.option("--dev", type=FILE, help="Examples to score each epoch on. [default: a tenth, held out]")
@click.option("--vectors", type=FILE, help="GloVe or word2vec file. [default: the shipped model's vectors]")
@click.option("--conceptnet", type=FILE, help="ConceptNet's assertions, for irnet. [default: link by cells]")
@click.option("--encoder", metavar="NAME", help="A pretrained encoder, by public name or folder.")
@click.option("--head", type=click.Choice(["sketch", "semql", "both"]), help="[default: the preset's]")
@click.option("--epochs", type=click.IntRange(1), help="[default: the preset's]")
@click.option("--seed", type=click.IntRange(0), help="[default: 1]")
@click.option("--config", type=FILE, help="A TOML file that overrides any of the preset's settings.")
@click.option("--hints", type=FILE, help="A hints file for the examples' database.")
@click.option(
    "--from", "start_from", metavar="MODEL", help='Go on from this model folder, or from "default".'
)
@click.option("--resume", is_flag=True, help="Continue the interrupted run in --out.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)
def command(
    examples: tuple[Path, ...],
    db: str | None,
    db_dir: Path | None,
    tables: Path | None,
    out: Path,
    preset: str | None,
    dev: Path | None,
    vectors: Path | None,
    conceptnet: Path | None,
    encoder: str | None,
    head: str | None,
    epochs: int | None,
    seed: int | None,
    config: Path | None,
    hints: Path | None,
    start_from: str | None,
    resume: bool,
    device: str,
) -> None:
    """Train a model on files of questions with their SQL."""
    require_extra("train", "torch", "onnx", "gensim", "sklearn")
    if start_from and vectors:
        raise InputError("--from keeps that model's word vectors. Leave out --vectors.")

    from sketchsql.data.catalog import Catalog
    from sketchsql.data.hints import read_hints
    from sketchsql.inference.folder import ModelFolder
    from sketchsql.inference.model import chosen_heads
    from sketchsql.training import presets

    base = ModelFolder(start_from).settings if start_from else None
    settings = presets.preset(preset or ("fine-tune" if start_from else "lstm"), base)
    if config:
        settings = presets.configured(settings, config)
    given = {"encoder": encoder, "heads": chosen_heads(head) or None, "epochs": epochs, "seed": seed}
    settings = settings.updated(
        {name: value for name, value in given.items() if value is not None}, "the options"
    )
    known = read_hints(hints) if hints else None
    with Catalog(db, db_dir, tables, known.hidden if known else frozenset()) as catalog:
        from sketchsql.training.run import train

        train(
            examples,
            catalog,
            out,
            settings,
            dev=dev,
            vectors=vectors,
            conceptnet=conceptnet,
            start_from=start_from,
            hints=known,
            resume=resume,
            device=device,
        )
