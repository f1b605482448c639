"""Train the top-view model and its image baseline, alike, on generated roads."""

import sys

import torch

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.networks import ImageTopView, LayoutTopView
from viewshift.apps.topview.training import TopViewLesson
from viewshift.workspace.common import DATA, section
from viewshift.workspace.running import run
from viewshift.workspace.training import state_file, train_application


def main(name: str) -> None:
    config, roads = section("topview", TopViewConfig), DATA / "roads"
    torch.manual_seed(config.seed)
    model = LayoutTopView(config.width) if name == "topview" else ImageTopView(config.encoder)
    lesson = TopViewLesson(model, roads / "train", roads / "val")
    train_application(name, lesson, config, state_file(f"{name}_train", config, roads))


if __name__ == "__main__":
    run(lambda: main(sys.argv[1]))
