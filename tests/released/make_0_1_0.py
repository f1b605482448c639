"""Write `0.1.0.tar.xz`: a tiny workspace, and a checkpoint of each kind with what it answers.

It runs only with viewshift 0.1.0 (commit 8a64c03) installed, on generated rooms alone:

    python make_0_1_0.py SCRATCH
"""

import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

import viewshift
from viewshift.model.checkpoint import load_model
from viewshift.model.evaluation.judge import Judge
from viewshift.model.evaluation.methods import model_methods
from viewshift.model.factored.model import Factored3D, Query
from viewshift.model.images.spade import Spade
from viewshift.model.topview.networks import ImageTopView, LayoutTopView
from viewshift.pipeline.images import read_frame, read_labels
from viewshift.pipeline.pairs.shards import read_pairs
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.topview.grids import Extent, FrontView
from viewshift.workspace import init_workspace

MODELS = ("lifted", "paper", "unet", "layoutgan", "layoutgan_olc", "gvsnet")
BRIEFLY = {"steps": 3, "batch": 2, "validations": 1}
PARAMS = {
    "data": {"size": 64},
    "scenes": {"clips": 3, "frames": 4, "stills": 20, "width": 96, "height": 54},
    "segment": {"steps": 60, "encoder": "test_resnet"},
    "depth": {"steps": 60, "encoder": "test_resnet"},
    "pairs": {"per_clip": 4},
    "order": {"steps": 3},
    "judge": {"steps": 3},
    "model": {"width": 16, "heads": 2},
    "train": {"steps": 10, "batch": 2, "validations": 1},
    "benchmark": {"seconds": 1, "max_pairs": 4, "rows": {name: {"name": name} for name in MODELS}},
    "spade": BRIEFLY | {"width": 4},
    "topview": BRIEFLY | {"roads": 60, "width": 16, "encoder": "test_resnet"},
    "factored": BRIEFLY | {"homes": 3, "width": 8},
}
APPLICATIONS = ("spade", "topview_train", "monolayout_train", "factored_train")


def answers() -> dict[str, np.ndarray]:
    pair, stills = next(read_pairs(Path("data/pairs/test"))), Path("data/scenes/stills/test")
    image = read_frame(stills / "images/00001_0.jpg")
    layout = read_labels(stills / "labels/00001_0.png")
    found = {f"pair_{name}": one for name, one in vars(pair).items()}
    for name in MODELS:
        model = load_model(Path(f"data/benchmark/{name}/model.safetensors"))
        found[name] = model_methods(name, model)[name].predict([pair])[0]
    spade = Spade.load("data/spade/spade.safetensors")
    view = FrontView(layout, pair.intrinsics, Extent(), image)
    factored = Factored3D.load(Path("data/factored/factored.safetensors"))
    return found | {
        "judge": Judge.load(Path("data/judge/judge.safetensors")).features([pair.target_layout]),
        "segmenter": load_network("data/segmenter", "labels").labels([image], 32, 32),
        "depth_net": load_network("data/depth_net", "depth").disparity([image], 32, 32),
        "spade": spade.picture(layout, spade.style_of(image)),
        "topview": LayoutTopView.load(Path("data/topview/topview.safetensors")).predict(view, 32),
        "monolayout": ImageTopView.load(Path("data/monolayout/monolayout.safetensors")).predict(
            view, 32
        ),
        "factored": factored.predict(Query.with_own_boxes(image, layout, pair.intrinsics))[
            0
        ].room_depth,
    }


def main(folder: Path) -> None:
    init_workspace(folder)
    with chdir(folder):
        params = YAML().load(Path("params.yaml"))
        for section, changes in PARAMS.items():
            params[section].update(changes)
        YAML().dump(params, Path("params.yaml"))
        targets = ["dvc.yaml", *(f"benchmarks/dvc.yaml:row@{name}" for name in MODELS)]
        targets += [f"applications/dvc.yaml:{stage}" for stage in APPLICATIONS]
        subprocess.run(["dvc", "repro", *targets], check=True)
        np.savez("answers.npz", **answers())
        for path in Path().rglob("dvc.*"):
            text = path.read_text().replace(sys.executable, "/opt/venv/bin/python")
            path.write_text(text.replace(str(Path(viewshift.__file__).parent), "/opt/viewshift"))
        for name in (".git", ".viewshift-cache", ".dvc/tmp", ".dvc/cache/runs", "data/roads"):
            shutil.rmtree(name)
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz"), "w:xz", preset=9) as archive:
        archive.add(folder, ".")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
