"""The training loop."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from sketchsql.data.examples import Example
from sketchsql.inference.model import Graph, Model
from sketchsql.networks.network import Labelled, Network
from sketchsql.training.checkpoint import CHECKPOINT, RunState, load_checkpoint, save_checkpoint
from sketchsql.training.curriculum import Curriculum
from sketchsql.training.export import export_graphs
from sketchsql.training.lessons import Teacher
from sketchsql.training.optimizers import optimizers, rate_factor
from sketchsql.training.progress import TrainingProgress
from sketchsql.training.scoring import dev_scores
from sketchsql.training.storage import save_network
from sketchsql.training.workers import Worker

CHECKPOINT_SECONDS = 60
MAX_GRADIENT_NORM = 5.0


class Trainer:
    def __init__(
        self,
        network: Network,
        curriculum: Curriculum,
        dev: Sequence[Example],
        teacher: Teacher,
        out: Path,
        worker: Worker,
        data: dict[str, Any],
    ) -> None:
        self.network = network.to(worker.device)
        self.settings = network.settings
        self.curriculum, self.dev, self.teacher = curriculum, dev, teacher
        self.out, self.worker, self.data = out, worker, data
        self.optimizers = optimizers(network, self.settings)
        self.rates = [[group["lr"] for group in optimizer.param_groups] for optimizer in self.optimizers]
        recipe = asdict(self.settings) | {"epochs": None, "examples": list(data["examples"].values())}
        self.state = RunState(json.loads(json.dumps(recipe)))
        self._clock = time.monotonic()

    def resume(self) -> None:
        self.state = load_checkpoint(self.out, self.state.recipe, self.network, self.optimizers)

    def run(self, progress: TrainingProgress) -> RunState:
        model, state, settings = self.worker.synchronised(self.network), self.state, self.settings
        while state.epoch < settings.epochs and not 0 < settings.patience <= state.epoch - state.best_epoch:
            batches = self.curriculum.batches(state.epoch)
            model.train()
            while state.batch < len(batches):
                batch = batches[state.batch]
                done = (state.epoch + state.batch / len(batches)) / settings.epochs
                progress.advance(state.epoch + 1, done, self._step(model, batch, done), len(batch))
                state.batch, state.step = state.batch + 1, state.step + 1
                state.examples_seen += len(batch)
                if time.monotonic() - self._clock > CHECKPOINT_SECONDS:
                    self._checkpoint()
            state.epoch, state.batch = state.epoch + 1, 0
            if self.worker.leads:
                self._keep_if_best(batches[0][0])
                progress.report(state.epoch, state.scores[-1], kept=state.best_epoch == state.epoch)
            state.best_epoch = self.worker.from_leader(state.best_epoch)
            self._checkpoint()
        if self.worker.leads:
            (self.out / CHECKPOINT).unlink(missing_ok=True)
        return state

    def _step(self, model: torch.nn.Module, batch: list[Labelled], done: float) -> float:
        worker = self.worker
        torch.manual_seed(
            hash((self.settings.seed, self.state.step, worker.rank))
        )  # so a resumed run is the same
        with worker.autocast():
            loss = model(batch[worker.rank :: worker.count] or batch[:1])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)
        factor = rate_factor(self.settings, self.state.step, done)
        for optimizer, rates in zip(self.optimizers, self.rates, strict=True):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            optimizer.step()
            optimizer.zero_grad()
        return float(loss.detach())

    def _keep_if_best(self, sample: Labelled) -> None:
        """The scores are those of the exported, quantised graphs, which is what users run."""
        state = self.state
        graphs = export_graphs(self.network.cpu(), sample.scene)
        self.network.to(self.worker.device)
        loaded = {name: Graph(content) for name, content in graphs.items()}
        parser = Model(self.network.featurizer, loaded) if graphs else self.network
        state.scores.append(dev_scores(parser, self.dev, self.teacher) if self.dev else {})
        if state.best_epoch and sum(state.scores[-1].values()) < sum(
            state.scores[state.best_epoch - 1].values()
        ):
            return
        state.best_epoch = state.epoch
        record = {
            "data": self.data,
            "epoch": state.epoch,
            "examples_seen": state.examples_seen,
            "minutes": round((state.seconds + time.monotonic() - self._clock) / 60, 1),
            "dev_scores": state.scores[-1],
            "dev_scores_by_epoch": state.scores,
        }
        if inherited := (self.data["from"] or {}).get("confidence"):
            record["confidence"] = {k: v for k, v in inherited.items() if k != "cross_validated"}
        save_network(self.out, self.network, graphs, record)

    def _checkpoint(self) -> None:
        now = time.monotonic()
        self.state.seconds, self._clock = self.state.seconds + now - self._clock, now
        if self.worker.leads:
            save_checkpoint(self.out, self.state, self.network, self.optimizers)
