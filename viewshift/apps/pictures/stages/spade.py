"""Train SPADE on the pipeline's own frames and labels."""

from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.training import SpadeLesson
from viewshift.workspace.common import DATA, OWN, section
from viewshift.workspace.footage import Footage
from viewshift.workspace.running import run
from viewshift.workspace.training import state_file, train_application


def main() -> None:
    config, frames = section("spade", SpadeConfig), DATA / "frames" / OWN
    lesson = SpadeLesson(config, Footage.from_index().size, frames)
    train_application("spade", lesson, config, state_file("spade", config, frames))


if __name__ == "__main__":
    run(main)
