from dataclasses import replace
from datetime import date
from random import Random

import numpy as np
import pytest
import torch

from sketchsql.data.catalog import Catalog
from sketchsql.heads.scene import Scene
from sketchsql.inference.model import Graph, Model, load_model
from sketchsql.inference.settings import Settings
from sketchsql.networks.network import Labelled
from sketchsql.training.export import export_graphs
from sketchsql.training.lessons import Lesson, Teacher
from sketchsql.training.presets import preset
from sketchsql.training.sampling import sampled_scene
from sketchsql.training.storage import load_network, new_network, save_network
from sketchsql.training.weights import weights_in

SMALL = {"width": 32, "feed_forward": 32, "quantize": False, "beam_size": 2}
VARIANTS = {
    "lstm": lambda: Settings(relation_layers=2),
    "paper": lambda: preset("paper"),
    "combined": lambda: Settings(relation_layers=1, encoder="tiny", keep_vectors=True),
    "pretrained": lambda: Settings(relation_layers=1, encoder="tiny"),
    "irnet": lambda: preset("irnet"),
    "irnet base": lambda: replace(preset("irnet"), linking=False, memory_pointer=False, coarse_to_fine=False),
    "irnet pretrained": lambda: replace(preset("irnet"), encoder="tiny"),
    "both": lambda: Settings(relation_layers=1, heads=("sketch", "semql"), predict_uses=True),
}


@pytest.fixture(scope="module", params=VARIANTS)
def network(request, tiny_vectors):
    torch.manual_seed(0)
    settings = replace(VARIANTS[request.param](), **SMALL)
    if settings.encoder:
        settings = replace(settings, encoder=str(request.getfixturevalue("tiny_encoder")))
    return new_network(settings, lambda: tiny_vectors).eval()


@pytest.fixture(scope="module")
def batch(network, demo_context, demo_pairs):
    teacher = Teacher(Catalog("demo"), None, list(network.heads.values()), use_labels=False)
    lessons = teacher.teachable(Lesson(p.question, demo_context, p.query, p.today) for p in demo_pairs[:60])
    return [Labelled(sampled_scene(lesson, network.settings, Random(0)), lesson.query) for lesson in lessons]


@pytest.fixture(scope="module")
def graphs(network, batch):
    """After a little training, since an untrained network's choices hang on rounding."""
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for step in range(16):
        network(batch[step % 4 :: 4]).backward()
        optimizer.step()
        optimizer.zero_grad()
    network.half().float()  # as a model folder stores it
    return export_graphs(network, batch[0].scene)


def assert_same_parses(first, second, batch):
    for example in batch[1:7]:
        one, other = (
            parser.parse(example.scene.linking, example.scene.context) for parser in (first, second)
        )
        assert one.queries[0].query == other.queries[0].query
        assert one.queries[0].log_probability == pytest.approx(other.queries[0].log_probability, abs=2e-3)
        assert one.answerable == pytest.approx(other.answerable, abs=1e-4)


def test_every_parameter_gets_a_gradient(network, batch):
    network(batch).backward()
    trained = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    unreached = [
        name for name, parameter in trained.items() if parameter.grad is None or not parameter.grad.any()
    ]
    network.zero_grad()
    assert not unreached


def test_a_batch_equals_its_examples_one_by_one(network, batch):
    with torch.no_grad():
        alone = torch.stack([network([example]) for example in batch]).mean()
        assert float(network(batch)) == pytest.approx(float(alone), rel=1e-4)


def test_onnx_runtime_agrees_with_torch(network, batch, graphs):
    assert_same_parses(network, Model(network.featurizer, {n: Graph(g) for n, g in graphs.items()}), batch)


def test_a_folder_of_format_1_still_opens(tiny_vectors, tiny_encoder, demo_context, tmp_path, monkeypatch):
    """It had a byte for each number of a word vector, and its LSTMs' weights outside the graphs too."""
    settings = replace(VARIANTS["combined"](), **SMALL, encoder=str(tiny_encoder))
    with monkeypatch.context() as patch:
        patch.setattr("sketchsql.inference.folder.FORMAT", 1)
        patch.setattr("sketchsql.inference.lexicon.WordVectors.halved", lambda vectors: vectors)
        patch.setattr("sketchsql.training.export.with_weights_named", lambda graph, _: graph)
        old = new_network(settings, lambda: tiny_vectors).half().float()
        scene = Scene.narrowed(demo_context.linker.link("orders", date(2026, 6, 15)), demo_context, 30)
        save_network(tmp_path, old, export_graphs(old, scene), {})
    loaded = load_network(tmp_path)
    torch.testing.assert_close(loaded.state_dict(), old.state_dict())
    torch.testing.assert_close(loaded.inputs([scene]), old.inputs([scene]))
    assert load_model(tmp_path).parse_scene(scene).queries


def test_halved_vectors_stay_close(tiny_vectors):
    whole, halved = (vectors.vector("orders") for vectors in (tiny_vectors, tiny_vectors.halved()))
    assert 0 < np.linalg.norm(whole - halved) < 0.2 * np.linalg.norm(whole)


def test_lstm_weights_come_back_from_a_quantised_graph(tiny_vectors, demo_context):
    network = new_network(Settings(relation_layers=1), lambda: tiny_vectors)
    scene = Scene.narrowed(demo_context.linker.link("orders", date(2026, 6, 15)), demo_context, 30)
    found, state = weights_in(export_graphs(network, scene).values()), network.state_dict()
    assert {"encoder.question.lstm.weight_hh_l0_reverse", "head_modules.sketch.history.weight_ih_l0"} <= set(
        found
    )
    for name, weight in found.items():
        assert (weight - state[name]).norm() < 0.03 * state[name].norm(), name


def test_saved_and_loaded_it_predicts_the_same(network, batch, graphs, tmp_path):
    save_network(tmp_path, network, graphs, {})
    assert_same_parses(network, load_network(tmp_path), batch)
    assert_same_parses(network, load_model(tmp_path), batch)
