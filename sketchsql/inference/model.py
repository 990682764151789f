"""A trained model on ONNX Runtime."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.heads.grammars import GRAMMARS
from sketchsql.heads.scene import Scene
from sketchsql.heads.search import Floats, Found, beam_search
from sketchsql.heads.steps import StepArrays
from sketchsql.inference.features import Featurizer
from sketchsql.inference.folder import ModelFolder
from sketchsql.inference.lexicon import Arrays
from sketchsql.inference.parse import Parse
from sketchsql.inference.pooling import consulted, pooled
from sketchsql.linking.links import Linking

SLOW_FUSIONS = ["SkipLayerNormFusion"]
"""On a CPU, the fused operator takes several times as long as its parts."""


class Graph:
    def __init__(self, content: bytes, threads: int = 1, is_fused: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        if is_fused:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it keeps a plan for every input shape, and gains nothing here
        options.add_session_config_entry("session.force_spinning_stop", "1")  # free the core between runs
        self.session = onnxruntime.InferenceSession(
            content, options, providers=["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
        )
        self._inputs = [value.name for value in self.session.get_inputs()]
        self._outputs = [value.name for value in self.session.get_outputs()]

    def __call__(self, arrays: Arrays) -> Arrays:
        outputs = self.session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))


class Model:
    """One question a call, so that no answer depends on another question. Safe to share between threads."""

    def __init__(self, featurizer: Featurizer, graphs: Mapping[str, Graph]) -> None:
        """`graphs` holds the encoder, and one step of each head to use."""
        self.settings = featurizer.settings
        self.record: Mapping[str, Any] = {}
        """What the model's folder says of its training and calibration."""
        self._featurizer = featurizer
        # More questions at once than cores would only hold more memory.
        self._turns = threading.Semaphore(os.cpu_count() or 1)
        self._encoder = graphs["encoder"]
        self._heads = {name: graph for name, graph in graphs.items() if name != "encoder"}
        self._grammars = {name: GRAMMARS[name](self.settings) for name in self._heads}
        self._starts = {
            name: np.zeros(graph.session.get_outputs()[1].shape[1], dtype=np.float32)
            for name, graph in self._heads.items()
        }

    @property
    def use_labels(self) -> bool:
        return self.settings.use_labels

    def parse(self, linking: Linking, context: Context) -> Parse:
        return self.parse_scene(Scene.narrowed(linking, context, self.settings.max_columns))

    def parse_scene(self, scene: Scene) -> Parse:
        with self._turns:
            memory = self._encoder({name: array[None] for name, array in self._featurizer(scene).items()})
            found = consulted(self._heads, lambda name: self._search(name, scene, memory))
        return pooled(found, float(memory["answerable"][0]))

    def _search(self, head: str, scene: Scene, memory: Arrays) -> list[Found]:
        def step(arrays: StepArrays, state: Floats) -> tuple[Floats, Floats]:
            outputs = self._heads[head](memory | arrays._asdict() | {"state": state})
            return outputs["scores"], outputs["next_state"]

        return beam_search(self._grammars[head], scene, step, self._starts[head], self.settings.beam_size)


def load_model(model: str | Path = "default", head: str | None = None, threads: int = 1) -> Model:
    """Open a model folder. `head` is "sketch", "semql" or "both"; by default, all that the model has."""
    folder = ModelFolder(model)
    heads = chosen_heads(head) or folder.settings.heads
    for name in heads:
        if name not in folder.settings.heads:
            raise InputError(
                f"The model {model} has no {name} head, only: {', '.join(folder.settings.heads)}. "
                f"Leave --head out, or train a model with --head {head}."
            )
        if name not in folder.parts:
            raise InputError(f"The model {model} has a head of its own ({name}), which runs only in torch.")
    with ThreadPoolExecutor(1) as beside:  # the encoder takes longer to load than all the rest
        encoder = beside.submit(lambda: Graph(folder.read("encoder"), threads, folder.is_fused))
        featurizer = Featurizer(folder.settings, folder.lexicon(), folder.concepts())
        graphs = {name: Graph(folder.read(name), 1, folder.is_fused) for name in heads}
    loaded = Model(featurizer, graphs | {"encoder": encoder.result()})
    loaded.record = folder.record
    return loaded


def chosen_heads(head: str | None) -> Sequence[str]:
    return () if head is None else ("sketch", "semql") if head == "both" else (head,)
