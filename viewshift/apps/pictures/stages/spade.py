"""Train SPADE on the pipeline's own frames and labels."""

from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.training import SpadeLesson
from viewshift.core.training.trainer import Outputs, Trainer
from viewshift.workspace.common import DATA, run, run_config, section
from viewshift.workspace.footage import Footage
from viewshift.workspace.training import state_file


def main() -> None:
    config, frames, folder = section("spade", SpadeConfig), DATA / "frames", DATA / "spade"
    state = state_file("spade", config, frames)
    lesson = SpadeLesson(config, Footage.from_index().size, frames)
    outputs = Outputs(folder / "spade.safetensors", folder / "curves", state)
    Trainer(lesson, config, run_config()).fit(outputs)


if __name__ == "__main__":
    run(main)
