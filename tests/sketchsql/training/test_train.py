import gzip
import json
import os
import subprocess
import sys
from datetime import date

import pytest
import safetensors.torch
from click.testing import CliRunner

from sketchsql.data.catalog import Catalog
from sketchsql.inference.folder import ModelFolder
from sketchsql.inference.model import load_model
from sketchsql.interfaces.cli import main
from sketchsql.training import loop
from sketchsql.training.vectors import read_vectors


@pytest.fixture(scope="module")
def arguments(training_files):
    def build(out, *more, examples=training_files / "train.jsonl"):
        own = ["--config", training_files / "tiny.toml", "--dev", training_files / "dev.jsonl", "--epochs", 2]
        if "--from" not in more and "--encoder" not in more:
            own += ["--vectors", training_files / "vectors.txt"]
        return [str(part) for part in ("train", examples, "--db", "demo", "--out", out, *own, *more)]

    return build


@pytest.fixture(scope="module")
def trained(arguments, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    run(arguments(out))
    return out


def run(arguments, exit_code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def weights(folder):
    return safetensors.torch.load(ModelFolder(folder).read("weights"))


def answers_a_question(folder, context):
    linking = context.linker.link("how many orders", date(2026, 6, 15))
    return bool(load_model(folder).parse(linking, context).queries)


def test_a_model_records_its_data_settings_and_scores(trained, demo_context):
    manifest = json.loads((trained / "model.json").read_text())
    assert (manifest["format"], manifest["settings"]["width"]) == (2, 64)
    assert list(manifest["record"]["data"]["examples"].values()) == [160]
    assert set(manifest["record"]["dev_scores"]) == {"exact_match", "query_match", "execution"}
    assert sorted(file.name for file in trained.iterdir()) == sorted(
        ["model.json", *manifest["parts"].values()]
    )
    assert answers_a_question(trained, demo_context)


def test_a_resumed_run_ends_where_an_unbroken_one_does(arguments, trained, tmp_path, monkeypatch):
    step = loop.Trainer._step

    def dying(self, *rest):
        if self.state.step == 14:
            raise KeyboardInterrupt
        return step(self, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop.Trainer, "_step", dying)
        run(arguments(tmp_path), exit_code=1)
    assert ModelFolder(tmp_path).record["epoch"] == 1
    assert "Add --resume" in run(arguments(tmp_path), exit_code=2)
    assert "other seed" in run(arguments(tmp_path, "--resume", "--seed", 9), exit_code=2)
    run(arguments(tmp_path, "--resume"))
    assert ModelFolder(tmp_path).read("weights") == ModelFolder(trained).read("weights")


def test_from_goes_on_from_a_models_weights(arguments, trained, tmp_path):
    run(arguments(tmp_path, "--from", trained, "--epochs", 1, "--seed", 5))
    before, after = (weights(folder)["head_modules.sketch.symbol_vectors"] for folder in (trained, tmp_path))
    assert 0 < (after - before).abs().max() < 0.1


def test_a_pretrained_encoder_trains_from_a_folder(arguments, tiny_encoder, tmp_path, demo_context):
    run(arguments(tmp_path, "--encoder", tiny_encoder, "--epochs", 1))
    assert answers_a_question(tmp_path, demo_context)


def test_from_adds_the_semql_head_to_a_sketch_model(arguments, trained, tmp_path, demo_context):
    config = tmp_path / "quick.toml"
    config.write_text(
        "batch_size = 8\nwarmup_steps = 0\nlearning_rate = 0.02\nbeam_size = 1\n"
        "synthesized = 0\nbusiness_synthesized = 0\nbusiness_written = 0"
    )
    run(arguments(tmp_path, "--from", trained, "--head", "both", "--config", config, "--epochs", 1))
    linking = demo_context.linker.link("how many orders", date(2026, 6, 15))
    for head, proposing in [("semql", {"semql"}), ("sketch", {"sketch"}), ("both", {"sketch", "semql"})]:
        parse = load_model(tmp_path, head).parse(linking, demo_context)
        assert {name for scored in parse.queries for name in scored.heads} == proposing


def test_irnet_keeps_the_conceptnet_that_it_was_trained_with(arguments, tmp_path, demo_context):
    assertions, config, out = tmp_path / "assertions.csv", tmp_path / "irnet.toml", tmp_path / "model"
    assertions.write_text("/a/1\t/r/IsA\t/c/en/paris\t/c/en/city\t{}\n")
    config.write_text("width = 32\nbatch_size = 8\nwarmup_steps = 0\nlearning_rate = 0.02\nbeam_size = 1")
    assert "Add --preset irnet" in run(arguments(out, "--conceptnet", assertions), exit_code=2)
    run(arguments(out, "--preset", "irnet", "--config", config, "--conceptnet", assertions, "--epochs", 1))
    assertions.unlink()
    assert ModelFolder(out).record["data"]["values_linked_by"] == "ConceptNet"
    assert ModelFolder(out).concepts().of("Paris") == {"city"}
    assert answers_a_question(out, demo_context)


def test_two_processes_train_one_model_under_torchrun(arguments, tmp_path, demo_context):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    command = [*launcher, *loopback, "-m", "sketchsql", *arguments(tmp_path / "model")]
    environment = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    finished = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("Kept epoch") == 1
    assert answers_a_question(tmp_path / "model", demo_context)


def test_a_finished_model_is_never_overwritten(arguments, trained):
    before = (trained / "model.json").read_bytes()
    assert "holds a finished model" in run(arguments(trained), exit_code=2)
    assert (trained / "model.json").read_bytes() == before


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--config", "widht = 3", "no setting 'widht'. Did you mean \"width\""),
        ("--config", "epochs = 'many'", "epochs must be a whole number"),
        ("--config", "epochs = ", "not valid TOML"),
        ("--vectors", "one 1 2\ntwo 1 x\n", "cannot read it as GloVe or word2vec"),
        ("--dev", '{"question": "how many?"}', 'example 1: it needs both a "question" and a "query"'),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(arguments, tmp_path, option, content, message):
    (tmp_path / "bad").write_text(content)
    output = run(arguments(tmp_path / "model", option, tmp_path / "bad"), exit_code=2)
    assert str(tmp_path / "bad") in output
    assert message in output
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("name", "header"), [("glove.txt", ""), ("word2vec.txt", "2 2\n"), ("glove.txt.gz", "")]
)
def test_vectors_load_in_each_format_and_unknown_words_follow_their_letters(tmp_path, name, header):
    content = f"{header}Shipping 1 0\ninvoice 0 1\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    vectors = read_vectors(tmp_path / name)
    assert vectors.vector("shipping").tolist() == pytest.approx([1, 0])
    assert (vectors.vector("shipped").argmax(), vectors.vector("invoices").argmax()) == (0, 1)


def test_after_one_epoch_on_400_examples_every_dev_question_compiles(public_data, training_files, tmp_path):
    spider = public_data / "spider"
    examples = json.loads((spider / "train_spider.json").read_text())
    (tmp_path / "few.json").write_text(json.dumps(examples[:400]))
    data = ["--db-dir", spider / "database", "--tables", spider / "tables.json"]
    small = ["--config", training_files / "tiny.toml", "--vectors", training_files / "vectors.txt"]
    run(
        [
            *map(
                str,
                ["train", tmp_path / "few.json", *data, *small, "--epochs", 1, "--out", tmp_path / "model"],
            )
        ]
    )
    run(
        [
            *map(
                str,
                [
                    "predict",
                    spider / "dev.json",
                    *data,
                    "--model",
                    tmp_path / "model",
                    "-o",
                    tmp_path / "out",
                ],
            )
        ]
    )
    dev = json.loads((spider / "dev.json").read_text())
    with Catalog(db_dir=spider / "database") as catalog:
        for example, line in zip(dev, (tmp_path / "out").read_text().splitlines(), strict=True):
            sql = f"SELECT * FROM ({json.loads(line)['plain_sql']}) WHERE 0"
            assert catalog.database(example["db_id"]).run(sql).rows == []
