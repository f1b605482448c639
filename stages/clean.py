"""Steady the labels across frames, remove specks and holes, and split them into objects."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.cleanup import clean_clip
from viewshift.pipeline.annotation.config import CleanConfig
from viewshift.pipeline.annotation.tables import are_carried, objects_table, read_labels
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.common import section
from viewshift.workspace.footage import Footage, network_about
from viewshift.workspace.per_clip import run_per_clip
from viewshift.workspace.running import run

_UNFUSED = {"fuse_seconds": 0}


def clean(config: CleanConfig, footage: Footage, entry: Entry) -> pa.Table:
    segmented, views = footage.table("segment", entry), footage.views(entry)
    # A public list pairs any two frames, and fused ones could share a voter.
    config = config.model_copy(update=_UNFUSED) if entry.listed else config
    frames = clean_clip(read_labels(segmented), views, config, are_carried(segmented))
    return objects_table(entry.clip, [view.camera for view in views], frames)


def main() -> None:
    config = section("clean", CleanConfig)
    if network_about("segmenter")["revision"] == "given":
        # True labels do not flicker, and votes could only blur them.
        config = config.model_copy(update=_UNFUSED)
    run_per_clip("clean", partial(clean, config), config, ("segment", "depth"))


if __name__ == "__main__":
    run(main)
