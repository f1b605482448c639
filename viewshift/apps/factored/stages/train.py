"""Train Factored3D."""

from pathlib import Path

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.training import FactoredLesson
from viewshift.workspace.common import section
from viewshift.workspace.running import run
from viewshift.workspace.training import state_file, train_application


def main() -> None:
    config = section("factored", FactoredConfig)
    state = state_file("factored_train", config, Path(config.data))
    train_application("factored", FactoredLesson(config, Path(config.data)), config, state)


if __name__ == "__main__":
    run(main)
