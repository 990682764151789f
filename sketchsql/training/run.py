"""One training run, from example files to a model folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example, read_examples
from sketchsql.data.hints import Hints
from sketchsql.inference.folder import MANIFEST, ModelFolder
from sketchsql.inference.settings import Settings
from sketchsql.linking.concepts import Concepts
from sketchsql.networks.network import HEADS, HeadTypes, Network
from sketchsql.training.checkpoint import CHECKPOINT
from sketchsql.training.curriculum import Curriculum
from sketchsql.training.lessons import Teacher
from sketchsql.training.loop import Trainer
from sketchsql.training.progress import TrainingProgress
from sketchsql.training.storage import load_network, new_network
from sketchsql.training.vectors import read_vectors
from sketchsql.training.workers import worker

HELD_OUT_SHARE = 0.1
MIN_HELD_OUT, MAX_HELD_OUT = 20, 1000


def train(
    examples: Sequence[Path],
    catalog: Catalog,
    out: Path,
    settings: Settings,
    *,
    dev: Path | None = None,
    vectors: Path | None = None,
    conceptnet: Path | None = None,
    start_from: str | Path | None = None,
    hints: Hints | None = None,
    resume: bool = False,
    device: str = "auto",
    head_types: HeadTypes = HEADS,
) -> dict[str, float]:
    """Train, keep the best epoch's model in `out`, and return its dev scores."""
    _check_out(out, resume)
    if conceptnet and not (settings.span_encoder and settings.linking):
        raise InputError(
            "Only IRNet's linking reads ConceptNet. Add --preset irnet, or leave out --conceptnet."
        )
    files = {path.as_posix(): _labelled(path, catalog) for path in examples}
    dev_examples = _labelled(dev, catalog) if dev else _hold_out(files, Random(settings.seed))
    dev_examples = [example for example in dev_examples if example.answerable and not example.script]
    with worker(device) as place, TrainingProgress(quiet=not place.leads) as progress:
        torch.manual_seed(settings.seed)
        network = _network(settings, vectors, start_from, head_types)
        if conceptnet:
            network.featurizer.concepts = Concepts.read(conceptnet)
        teacher = Teacher(catalog, hints, list(network.heads.values()), settings.use_labels)
        curriculum = Curriculum(files, teacher, settings)
        counts = {_short(name): len(lessons) for name, lessons in curriculum.lessons.items()}
        progress.say(f"{sum(counts.values())} examples to train on, {len(dev_examples)} to score on.")
        for cause, count in curriculum.skipped.items():
            progress.say(f"  skipped {count}: {cause}")
        data = {
            "examples": {_short(name): len(part) for name, part in files.items()},
            "trained_on": counts,
            "skipped": curriculum.skipped,
            "dev": {_short(dev.as_posix()) if dev else "held out": len(dev_examples)},
            "vectors": vectors.name if vectors else None,
            "values_linked_by": "ConceptNet" if network.featurizer.concepts else "cells",
            "from": ModelFolder(start_from).record if start_from else None,
        }
        trainer = Trainer(network, curriculum, dev_examples, teacher, out, place, data)
        if resume and (out / CHECKPOINT).exists():
            trainer.resume()
        try:
            out.mkdir(parents=True, exist_ok=True)
            state = trainer.run(progress)
        except OSError as error:
            raise InputError(f"{out}: cannot write the model: {error.strerror}.") from None
        progress.say(f"Kept epoch {state.best_epoch} in {out}, after {state.seconds / 60:.1f} minutes.")
        return state.scores[state.best_epoch - 1] if place.leads else {}


def _check_out(out: Path, resume: bool) -> None:
    if (out / CHECKPOINT).exists():
        if not resume:
            raise InputError(f"{out} holds an unfinished run. Add --resume, or choose another --out.")
    elif (out / MANIFEST).exists():
        raise InputError(f"{out} holds a finished model. Choose another --out; --from {out} goes on from it.")


def _network(
    settings: Settings, vectors: Path | None, start_from: str | Path | None, head_types: HeadTypes
) -> Network:
    if start_from:
        return load_network(start_from, settings, head_types)
    return new_network(
        settings, lambda: read_vectors(vectors) if vectors else ModelFolder("default").vectors(), head_types
    )


def _labelled(path: Path, catalog: Catalog) -> list[Example]:
    examples = read_examples(path)
    for number, example in enumerate(examples, 1):
        try:
            if not example.question or (example.answerable and not example.query):
                raise InputError('it needs both a "question" and a "query".')
            if not example.script:
                catalog.database(example.db_id)
        except InputError as error:
            raise InputError(f"{path}, example {number}: {error}") from None
    return examples


def _hold_out(files: dict[str, list[Example]], rng: Random) -> list[Example]:
    """Take whole databases out of `files`, or single questions if there are too few databases."""
    candidates = [example for part in files.values() for example in part if not example.script]
    by_database = len({example.db_id for example in candidates}) >= 3

    def group(example: Example) -> str:
        return (example.db_id if by_database else example.query) or ""

    groups = sorted({group(example) for example in candidates})
    held = set(rng.sample(groups, max(by_database, int(HELD_OUT_SHARE * len(groups)))))
    dev = [example for example in candidates if group(example) in held]
    if len(dev) < MIN_HELD_OUT:  # so few would choose an epoch by chance
        return []
    for name, part in files.items():
        files[name] = [example for example in part if example.script or group(example) not in held]
    return dev[:MAX_HELD_OUT]


def _short(path: str) -> str:
    """Enough of a path to tell data sets apart, without recording the machine's layout."""
    return "/".join(path.split("/")[-2:])
