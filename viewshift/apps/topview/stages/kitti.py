"""Read `topview.source` into folds. It always runs, as DVC does not watch that folder."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import numpy as np

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.grids import write_views
from viewshift.apps.topview.kitti import Sample, find_samples
from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.text import read_text
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.perception.config import HUB_DEFAULTS, NetworkConfig
from viewshift.workspace.common import DATA, OWN, run_config, section, user_path
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run

if TYPE_CHECKING:
    from viewshift.pipeline.perception.network import Network

VIEWS_PER_FILE = 50


@cache
def _segmenter() -> "Network":
    from viewshift.pipeline.perception.loading import load_network

    name = section("segment", NetworkConfig).model
    if name == "given" or name.startswith("fit:"):
        raise InputError("images without semantic/ need a hub name or a folder in segment.model")
    name = HUB_DEFAULTS["labels"] if name == "auto" else name
    return load_network(
        user_path(name) if user_path(name).is_dir() else name, "labels"
    ).for_inference(run_config().precision == "auto")


def _segment(image: np.ndarray) -> np.ndarray:
    return _segmenter().labels([image], *image.shape[:2])[0]


def _parts(samples: Sequence[Sample], config: TopViewConfig) -> dict[str, str]:
    """Each sample's fold; or, with a test list, `fold0` or `train`."""
    if config.test_list:
        lines = read_text(user_path(config.test_list)).replace("\\", "/").split()
        # A line is a grid's path: its drive, the folder of grids, and the file.
        listed = {(path.parent.parent.name, path.stem) for path in map(PurePosixPath, lines)}
        tested = {s.name: (PurePosixPath(s.group).name, s.image.stem) in listed for s in samples}
        print(f"test list: {sum(tested.values())} of its {len(listed)} grids were found")
        if len({*tested.values()}) < 2:
            raise InputError("topview.test_list must name some of the source's grids, but not all")
        return {name: "fold0" if held_out else "train" for name, held_out in tested.items()}
    groups, filled, folds = Counter(s.group for s in samples), [0] * config.folds, {}
    if len(groups) < config.folds:
        raise InputError(f"topview.folds: the source has only {len(groups)} drives or places")
    for group in sorted(groups, key=lambda group: (-groups[group], digest(group))):
        emptiest = filled.index(min(filled))
        filled[emptiest] += groups[group]
        folds[group] = f"fold{emptiest}"
    return {sample.name: folds[sample.group] for sample in samples}


def main() -> None:
    config = section("topview", TopViewConfig)
    samples, orphans = find_samples(user_path(config.source)) if config.source else ([], [])
    parts, members = _parts(samples, config) if samples else {}, defaultdict(list)
    for sample in samples:
        members[parts[sample.name]].append(sample)
    files = [
        (p, s[at : at + VIEWS_PER_FILE], at)
        for p, s in members.items()
        for at in range(0, len(s), VIEWS_PER_FILE)
    ]
    with writing_into(DATA / "kitti") as out:
        (folder := out / OWN).mkdir()
        for part, some, at in progress(files, "reading"):
            views = [sample.read(_segment) for sample in some]
            write_views(folder / part / f"part-{part}-{at:07d}.parquet", views)
        (folder / "_skipped.json").write_text(json.dumps(dict.fromkeys(orphans, "it has no image")))
    print(f"kitti: {len(samples)} views; {len(orphans)} grids without an image, in _skipped.json")


if __name__ == "__main__":
    run(main)
