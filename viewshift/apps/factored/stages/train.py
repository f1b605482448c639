"""Train Factored3D."""

from pathlib import Path

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.training import FactoredLesson
from viewshift.core.training.trainer import Outputs, Trainer
from viewshift.workspace.common import DATA, run, run_config, section
from viewshift.workspace.training import state_file


def main() -> None:
    config, folder = section("factored", FactoredConfig), DATA / "factored"
    state = state_file("factored_train", config, Path(config.data))
    outputs = Outputs(folder / "factored.safetensors", folder / "curves", state)
    Trainer(FactoredLesson(config, Path(config.data)), config, run_config()).fit(outputs)


if __name__ == "__main__":
    run(main)
