"""Fixtures for tiny models on the demo database."""

from datetime import date

import numpy as np
import pytest

from sketchsql.context import Context
from sketchsql.data.examples import Example, write_examples
from sketchsql.data.source import open_source
from sketchsql.query.plain import plain_sql
from sketchsql.synthesis import synthesize

TODAY = date(2026, 6, 15)
TINY = """
width = 64
relation_layers = 1
feed_forward = 64
batch_size = 16
warmup_steps = 5
synthesized = 0
business_synthesized = 0
business_written = 0
"""


@pytest.fixture(scope="session")
def demo_context():
    with open_source("demo") as database:
        yield Context(database)


@pytest.fixture(scope="session")
def demo_pairs(demo_context):
    """Enough to hold every construct of Query, and questions with no answer."""
    return list(synthesize(demo_context, 600, 0, TODAY, check=False))


@pytest.fixture(scope="session")
def training_files(tmp_path_factory, demo_context, demo_pairs):
    """A folder with train.jsonl, dev.jsonl, vectors.txt and tiny.toml."""
    folder = tmp_path_factory.mktemp("training")
    examples = [
        Example(
            pair.question,
            query=pair.query and plain_sql(pair.query, demo_context.graph),
            today=pair.today,
            answerable=pair.query is not None,
        )
        for pair in demo_pairs
    ]
    write_examples(folder / "train.jsonl", examples[:160])
    write_examples(folder / "dev.jsonl", examples[160:172])
    words = sorted({word for pair in demo_pairs for word in pair.question.lower().split() if word.isalpha()})
    vectors = np.random.default_rng(0).normal(size=(len(words), 24)).round(3)
    lines = (" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True))
    (folder / "vectors.txt").write_text("\n".join(lines) + "\n")
    (folder / "tiny.toml").write_text(TINY)
    return folder


@pytest.fixture(scope="session")
def tiny_vectors(training_files):
    from sketchsql.training.vectors import read_vectors

    return read_vectors(training_files / "vectors.txt")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, demo_pairs):
    """The folder of a small BERT with random weights."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = {word for pair in demo_pairs for word in pair.question.lower().split() if word.isalpha()}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*letters, *words})]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder
