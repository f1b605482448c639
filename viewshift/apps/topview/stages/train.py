"""Train the top-view model and its image baseline, alike, on generated roads."""

import sys

import torch

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.networks import ImageTopView, LayoutTopView
from viewshift.apps.topview.training import TopViewLesson
from viewshift.core.training.trainer import Outputs, Trainer
from viewshift.workspace.common import DATA, run, run_config, section
from viewshift.workspace.training import state_file


def main(name: str) -> None:
    config, roads, folder = section("topview", TopViewConfig), DATA / "roads", DATA / name
    torch.manual_seed(config.seed)
    model = LayoutTopView(config.width) if name == "topview" else ImageTopView(config.encoder)
    state = state_file("topview_train", (name, config), roads)
    lesson = TopViewLesson(model, roads / "train", roads / "val")
    outputs = Outputs(folder / f"{name}.safetensors", folder / "curves", state)
    Trainer(lesson, config, run_config()).fit(outputs)


if __name__ == "__main__":
    run(lambda: main(sys.argv[1]))
