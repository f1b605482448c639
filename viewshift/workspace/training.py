"""Train a network in a stage: resumably, and with one process writing."""

import shutil
from pathlib import Path

from viewshift.core.io.bundles import clip_digests
from viewshift.core.io.digest import digest_files
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.schedule import Schedule
from viewshift.core.training.trainer import Trainer
from viewshift.workspace.cache import cache_folder
from viewshift.workspace.common import DATA, run_config
from viewshift.workspace.owning import writing_into


def state_file(stage: str, settings: object, *inputs: Path) -> Path:
    """`inputs` are the files, and the folders of parquet files, that training reads."""
    files = [file for path in inputs for file in sorted(path.rglob("*.parquet")) or [path]]
    # A bundle's footer says what is in it, which saves reading the whole data set.
    contents = [
        (str(file), (file.suffix == ".parquet" and clip_digests([file])) or digest_files([file]))
        for file in files
    ]
    run = run_config()
    return cache_folder(stage, settings, contents, run.precision, run.devices * run.nodes) / "state"


def forget(state: Path) -> None:
    """Once its results are written. A forced rerun then really trains."""
    shutil.rmtree(state.parent, ignore_errors=True)


def train_helper(name: str, lesson: Lesson, schedule: Schedule) -> None:
    """A small network that is fitted on the shards, as `data/NAME/NAME.safetensors`."""
    trainer = Trainer(lesson, schedule, run_config().on_one_device())
    trainer.fit(state := state_file(name, schedule, DATA / "pairs"))
    with writing_into(DATA / name) as out:
        trainer.write(out / f"{name}.safetensors")
    forget(state)


def train_application(name: str, lesson: Lesson, schedule: Schedule, state: Path) -> None:
    """Writes `data/NAME`: its weights and its curves."""
    trainer = Trainer(lesson, schedule, run_config())
    trainer.fit(state)
    if trainer.leads:
        with writing_into(DATA) as out:
            trainer.write(out / name / f"{name}.safetensors", out / name / "curves")
        forget(state)
