"""Folders of photos with `labels/` or `depth/` beside `images/`, for fitting and scoring."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import files_by_stem, read_depth, read_labels
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.sources.listings import maps_by_stem
from viewshift.pipeline.sources.splits import folder_split

HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Still:
    image: Path
    truth: Path

    def read_truth(self, task: Task) -> np.ndarray:
        return read_labels(self.truth) if task == "labels" else read_depth(self.truth)


@dataclass(frozen=True)
class Stills:
    train: list[Still]
    test: list[Still]
    skipped: list[str]


def find_stills(folder: Path, task: Task) -> Stills:
    """Scoring uses `test/`, or else `val/`, or else a tenth of the photos by a hash of the name."""
    splits: dict[str, list[Still]] = {"train": [], "val": [], "test": []}
    skipped = []
    for images in sorted(folder.rglob("images")):
        split = folder_split(images.relative_to(folder).as_posix()) or "train"
        truths = maps_by_stem(images.parent / task, task)
        for stem, image in files_by_stem(images).items():
            if stem in truths:
                splits[split].append(Still(image, truths[stem]))
            else:
                skipped.append(f"{image.relative_to(folder)}: no {task}/{stem}.png")
    train, test = splits["train"], splits["test"] or splits["val"]
    if not train:
        raise InputError(
            f"nothing to fit on in {folder}: it needs {task}/ beside images/, matched by file stem"
        )
    if not test:
        test = [s for s in train[1:] if zlib.crc32(s.image.stem.encode()) % HELD_OUT_ONE_IN == 0]
        train = sorted(set(train) - set(test), key=lambda still: still.image)
    return Stills(train, test, skipped)
