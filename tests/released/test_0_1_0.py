"""What 0.1.0 wrote opens whole, and gives the answers that it gave then."""

import shutil
import sys
import tarfile
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from commands import commit_all, sh, stages_run
from footage import write_params

from viewshift.apps.factored.model import Factored3D, Query
from viewshift.apps.pictures.spade import Spade
from viewshift.apps.topview.grids import Extent, FrontView
from viewshift.apps.topview.networks import ImageTopView, LayoutTopView
from viewshift.core.io.digest import digest_folder
from viewshift.core.io.images import read_frame, read_labels
from viewshift.graph.params import checked_params
from viewshift.model.checkpoint import load_model
from viewshift.model.evaluation.judge import Judge
from viewshift.model.evaluation.methods import model_methods
from viewshift.pipeline.pairs.shards import SPLITS, count_pairs, read_pairs
from viewshift.pipeline.perception.loading import load_network

VIEWSHIFT = (sys.executable, "-m", "viewshift")
ANNOTATION = [
    "scenes",
    "index",
    "segmenter",
    "depth_net",
    "segment",
    "depth",
    "clean",
    "track",
    "pairs",
]
OWN_STAGE = """  mine:
    cmd: ${python} -c "open('mine.txt', 'w')"
    deps: [data/pairs, "${code}/pipeline/errors.py"]
    outs: [mine.txt]

plots:
  - mIoU"""


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def answers(unpacked, monkeypatch):
    monkeypatch.chdir(unpacked)
    return np.load("answers.npz")


@pytest.fixture
def pair(answers):
    return next(read_pairs(Path("data/pairs/test")))


def test_its_params_and_shards_open(answers, pair):
    assert checked_params().model.width == 16
    for field in fields(pair):
        assert np.array_equal(getattr(pair, field.name), answers[f"pair_{field.name}"]), field.name
    for folder in (Path("data/pairs", split) for split in SPLITS):
        assert len([*read_pairs(folder)]) == count_pairs(folder) > 0


@pytest.mark.parametrize(
    "name", ["lifted", "paper", "unet", "layoutgan", "layoutgan_olc", "gvsnet"]
)
def test_its_layout_models_predict_as_they_did(answers, pair, name):
    model = load_model(Path(f"data/benchmark/{name}/model.safetensors"))
    assert (model_methods(name, model)[name].predict([pair])[0] == answers[name]).mean() > 0.995


def test_its_other_networks_answer_as_they_did(answers, pair):
    image = read_frame(Path("data/scenes/stills/test/images/00001_0.jpg"))
    layout = read_labels(Path("data/scenes/stills/test/labels/00001_0.png"))
    spade, view = (
        Spade.load("data/spade/spade.safetensors"),
        FrontView(layout, pair.intrinsics, Extent(), image),
    )
    factored = Factored3D.load(Path("data/factored/factored.safetensors"))
    scene, _ = factored.predict(Query.with_own_boxes(image, layout, pair.intrinsics))
    found = {
        "judge": Judge.load(Path("data/judge/judge.safetensors")).features([pair.target_layout]),
        "segmenter": load_network("data/segmenter", "labels").labels([image], 32, 32),
        "depth_net": load_network("data/depth_net", "depth").disparity([image], 32, 32),
        "spade": spade.picture(layout, spade.style_of(image)),
        "factored": scene.room_depth,
    }
    for name, kind in (("topview", LayoutTopView), ("monolayout", ImageTopView)):
        found[name] = kind.load(Path(f"data/{name}/{name}.safetensors")).predict(view, 32)
    for name, answer in found.items():
        assert np.isclose(answer, answers[name], rtol=0.02, atol=0.002).mean() > 0.98, name


def test_its_workspace_runs_after_one_command_and_loses_nothing(tmp_path):
    work = unpack(tmp_path)
    graph = work / "dvc.yaml"
    graph.write_text(graph.read_text().replace("plots:\n  - mIoU", OWN_STAGE))
    commit_all(work)
    for name in ("data/depth/mine.png", "data/scenes/mine.mp4"):
        (work / name).write_text("mine")
    check = sh(work, sys.executable, "-m", "viewshift.stages.check", ok=False)
    assert "viewshift upgrade" in check
    assert "your stages mine" in sh(work, *VIEWSHIFT, "upgrade")
    assert "Wrote 3 clips" in sh(work, *VIEWSHIFT, "export", "exported")

    # The changelog's way to keep the annotation.
    shards = digest_folder(work / "data/pairs")
    sh(work, "dvc", "repro", "-s", "check", "index")
    sh(work, "dvc", "commit", "--force", *ANNOTATION)
    output = sh(work, "dvc", "repro")
    assert stages_run(output) == {"order", "judge", "train", "evaluate", "mine"}
    assert digest_folder(work / "data/pairs") == shards
    assert (work / "data/depth/mine.png").exists() and (work / "data/scenes/mine.mp4").exists()
    assert sh(work, *VIEWSHIFT, "upgrade") == "Up to date\n"


def test_an_annotation_of_real_footage_can_be_kept_too(tmp_path):
    work = unpack(tmp_path)
    (work / "data/scenes/tours").rename(work / "footage")
    shutil.rmtree(work / "data/scenes/stills")
    write_params(work, {"data.source": "footage"})
    commit_all(work)
    sh(work, *VIEWSHIFT, "upgrade")
    shards = digest_folder(work / "data/pairs")
    sh(work, "dvc", "repro", "-s", "check", "index")
    sh(work, "dvc", "commit", "--force", *ANNOTATION)
    assert not stages_run(sh(work, "dvc", "repro", "pairs"))
    assert digest_folder(work / "data/pairs") == shards
