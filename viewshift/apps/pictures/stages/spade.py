"""Train SPADE on the pipeline's own frames and labels, or on a folder of labelled photos."""

from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.stills import write_stills
from viewshift.apps.pictures.training import SpadeLesson
from viewshift.pipeline.perception.stills import find_stills
from viewshift.workspace.common import DATA, OWN, section, user_path
from viewshift.workspace.footage import Footage
from viewshift.workspace.running import run
from viewshift.workspace.training import state_file, train_application


def main() -> None:
    config, side = section("spade", SpadeConfig), Footage.from_index().size
    frames = DATA / "frames" / OWN
    state = state_file("spade", config, *[frames] * (not config.source))
    if config.source:
        stills, frames = find_stills(user_path(config.source), "labels"), state.parent
        print("".join(f"skipped {cause}\n" for cause in stills.skipped), end="")
        write_stills(stills, side, frames)
    train_application("spade", SpadeLesson(config, side, frames), config, state)


if __name__ == "__main__":
    run(main)
