import json
import shutil
from pathlib import Path

import pytest

from sketchsql.data.errors import InputError
from sketchsql.inference.folder import SHIPPED, ModelFolder, save_model
from sketchsql.inference.model import load_model
from sketchsql.inference.settings import Settings


@pytest.fixture
def folder(tmp_path):
    save_model(tmp_path, Settings(), {"encoder.onnx": b"first", "sketch.onnx": b"head"}, {"epoch": 1})
    return tmp_path


def edit_manifest(folder, **changes):
    manifest = folder / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def test_a_new_save_replaces_the_old_parts_and_leaves_other_files(folder):
    (folder / "notes-0badcafe.json").write_text("mine")
    save_model(folder, Settings(), {"encoder.onnx": b"second", "sketch.onnx": b"head"}, {"epoch": 2})
    assert ModelFolder(folder).read("encoder") == b"second"
    assert len(list(folder.glob("*.onnx"))) == 2
    assert (folder / "notes-0badcafe.json").read_text() == "mine"


@pytest.mark.parametrize("renames_before_the_kill", [0, 1, 2])
def test_a_save_cut_short_leaves_the_old_model_whole(folder, monkeypatch, renames_before_the_kill):
    allowed, replace = iter(range(renames_before_the_kill)), Path.replace

    def dying(self, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(KeyboardInterrupt):
        save_model(folder, Settings(), {"encoder.onnx": b"second", "sketch.onnx": b"new head"}, {"epoch": 2})
    model = ModelFolder(folder)
    assert (model.read("encoder"), model.read("sketch"), model.record) == (b"first", b"head", {"epoch": 1})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: next(folder.glob("encoder-*")).write_bytes(b"fir"), r"encoder-\w+\.onnx is damaged"),
        (lambda folder: next(folder.glob("encoder-*")).unlink(), r"encoder-\w+\.onnx: cannot read"),
        (lambda folder: (folder / "model.json").unlink(), "has no model.json"),
        (lambda folder: (folder / "model.json").write_text("{"), "model.json"),
        (lambda folder: edit_manifest(folder, format=3), "format 3, from a newer sketchsql"),
        (lambda folder: edit_manifest(folder, parts=None), "model.json is damaged"),
        (
            lambda folder: edit_manifest(folder, parts=ModelFolder(folder).parts | {"encoder": "../x"}),
            "no file for the part 'encoder'",
        ),
        (lambda folder: edit_manifest(folder, settings={"width": "wide"}), "width must be a whole number"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    damage(folder)
    with pytest.raises(InputError, match=message):
        load_model(folder)


def test_a_head_that_the_model_lacks_is_named(folder):
    with pytest.raises(InputError, match="has no semql head"):
        load_model(folder, "both")
