"""A researcher's own loop, model and predictions."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
import torch
from footage import ROOT, room, run_stages, save, write_params
from typer.testing import CliRunner

import viewshift
from viewshift import InputError, PairDataset
from viewshift.cli import app
from viewshift.pipeline.pairs.shards import read_pairs

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/own-model.md").read_text(), re.DOTALL)


@pytest.fixture
def workspace(annotated, tmp_path, monkeypatch):
    shutil.copy(annotated / "params.yaml", tmp_path)
    shutil.copytree(annotated / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield tmp_path
    sys.modules.pop("my_models", None)


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_the_documented_model_trains_in_the_graph_and_in_a_loop_and_predicts(workspace):
    model, loop = EXAMPLES
    (workspace / "my_models.py").write_text(model)
    write_params(workspace, {"model.name": "my_models:Mine", "model.options": {"hidden": 7}})
    run_stages(workspace, "order train")
    save(workspace / "map.png", room())
    predict = ["predict", "map.png", "--path", "yaw=5", "--out", "out"]
    predict += ["--checkpoint", "data/train/model.safetensors"]
    with pytest.raises(InputError, match="--model my_models:Mine"):
        command(*predict)
    command(*predict, "--model", "my_models:Mine")
    assert {path.name for path in workspace.glob("out/*/")} == {"labels", "colours"}
    assert b'hidden\\": 7' in (workspace / "data/train/model.safetensors").read_bytes()
    names = {}
    exec(loop, names)
    assert names["scores"]["miou"] > 0.1 and names["scores"]["fingerprint"]

    (workspace / "my_models.py").write_text(model.replace("self.shift", "self.renamed"))
    del sys.modules["my_models"]
    with pytest.raises(InputError, match="does not fit my_models:Mine"):
        command(*predict, "--model", "my_models:Mine")


def test_the_dataset_gives_every_pair_in_any_order_and_in_workers(annotated):
    folder = annotated / "data/pairs/train"
    data, pairs = PairDataset(folder), [*read_pairs(folder)]
    assert len(data) == len(pairs)
    for at in (-1, 0, *np.random.default_rng(0).integers(len(pairs), size=10)):
        assert (data[at]["target_instances"].numpy() == pairs[at].target_instances).all()
    loader = torch.utils.data.DataLoader(data, 16, shuffle=True, num_workers=1)
    times = [time for batch in loader for time in batch["target_time"].tolist()]
    assert sorted(times) == sorted(pair.target_time for pair in pairs)
    with pytest.raises(InputError, match="name one split"):
        PairDataset(folder.parent)


def test_the_scorer_takes_arrays_and_names_what_is_wrong_with_them():
    truth = np.array([[[1, 1, 4, 0]], [[1, 1, 4, 4]]])
    found = viewshift.score(torch.tensor([[[1, 4, 4, 9]], [[1, 1, 4, 4]]]), truth)
    assert found == {"miou": 0.75, "accuracy": 6 / 7, "per_class": {"wall": 0.75, "floor": 0.75}}
    lowered = (truth - 1).astype(np.uint8)
    assert viewshift.score(lowered, truth, zero_based=True)["miou"] == 1
    for predicted, cause in (
        (lowered, "count from 0"),
        (lowered % 255, "count from 0"),
        (truth[:1], "predictions end after 1"),
        (truth / 2, "H x W class ids"),
    ):
        with pytest.raises(InputError, match=cause):
            viewshift.score(predicted, truth)


def test_a_folder_joins_the_table_as_a_row(workspace):
    run_stages(workspace, "order judge train evaluate")
    for pair in read_pairs(workspace / "data/pairs/test"):
        name = f"{pair.clip}/{pair.source_time}_{pair.target_time}.png"
        save(workspace / "copies" / name, pair.source_layout)
        last = save(workspace / "lowered" / name, np.maximum(pair.target_layout, 1) - 1)
    command("score", "copies", "--name", "first")
    with pytest.raises(InputError, match="a row of ours"):
        command("score", "copies", "--name", "model")
    with pytest.raises(InputError, match="--zero-based"):
        command("score", "lowered")
    printed = command("score", "lowered", "--zero-based", "--out", "all.json")
    table = json.loads((workspace / "all.json").read_text())
    assert {
        "model",
        "packaged",
        "first",
        "submitted",
        "plane",
    } <= table.keys() and "first" in printed
    assert table["first"] == table["copy"] and table["submitted"]["miou"] == 1
    assert (
        "first"
        in (workspace / "reports/scored" / table["copy"]["fingerprint"] / "table.tex").read_text()
    )
    last.unlink()
    with pytest.raises(InputError, match="is missing"):
        command("score", "lowered", "--zero-based")
