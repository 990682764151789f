import json
import math
import shutil
from random import Random

import pytest

from sketchsql.asking.answer import Status
from sketchsql.asking.confidence import Calibration, Signals
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example, write_examples
from sketchsql.inference.folder import ModelFolder, save_model
from sketchsql.inference.settings import Settings
from sketchsql.training.calibration import Trial, cross_validate, fit, summarise


def made_up(count, seed):
    """Right with log odds of half the model's own, plus one."""
    rng = Random(seed)
    for number in range(count):
        signals = Signals(*(rng.gauss(0, 3) for _ in Signals._fields))
        is_right = rng.random() < 1 / (1 + math.exp(-signals.probability / 2 - 1))
        yield Trial(f"db{number % 10}", signals, Status.ANSWERED, is_right)


def test_the_fit_finds_the_true_weights_and_meets_its_accuracy_on_other_databases():
    trials = list(made_up(3000, 0))
    fitted = fit(trials, 0.9)
    assert fitted.weights["probability"] == pytest.approx(0.5, abs=0.06)
    assert fitted.weights["size"] == pytest.approx(0, abs=0.05)
    assert fitted.intercept == pytest.approx(1, abs=0.15)
    answered = summarise(cross_validate(trials, 0.9))["by_status"]["answered"]
    assert answered["right"] == pytest.approx(90, abs=2)
    assert answered["share"] > 25


def test_a_database_has_no_say_in_its_own_statuses():
    trials = list(made_up(600, 1))
    flipped = [Trial(t.database, t.signals, t.ceiling, t.is_right != (t.database == "db0")) for t in trials]
    before, after = ([o[1:] for o in cross_validate(part, 0.9)] for part in (trials, flipped))
    assert before[::10] == after[::10]
    assert before != after


def test_too_few_examples_are_an_error():
    with pytest.raises(InputError, match="Give it more examples"):
        fit(list(made_up(15, 0)), 0.9)


def test_the_command_stores_the_fit_in_the_model(command, shop, tmp_path):
    save_model(model := tmp_path / "model", Settings(), {}, {"epoch": 3})
    examples, script = [], {}
    for db_id in "abcde":
        (tmp_path / db_id).mkdir()
        shutil.copy(shop, tmp_path / db_id / f"{db_id}.sqlite")
        for limit in range(50, 58):
            question, gold = f"orders under {limit}", f"SELECT order_id FROM orders WHERE total < {limit}"
            script[question] = [(gold, 0.95)] if limit % 2 else [(gold.replace("<", ">"), 0.4)]
            examples.append(Example(question, db_id, gold))
    examples += [Example("why", "a", answerable=False), Example("orders", "a", "SELECT nonsense")]
    write_examples(file := tmp_path / "examples.jsonl", examples)
    arguments = ("calibrate", model, file, "--db-dir", tmp_path)

    assert "answered" in command(*arguments, "--dry-run", script=script).stdout
    assert ModelFolder(model).record == {"epoch": 3}
    result = command(*arguments, "--json", script=script)
    report, record = json.loads(result.stdout)["examples"], ModelFolder(model).record
    assert report["by_status"]["answered"]["right"] == 100
    assert report["unanswerable"]["refused"] == 1
    assert "Left out 1 " in result.stderr
    assert record["epoch"] == 3
    assert Calibration.from_record(record).weights["probability"] > 0
