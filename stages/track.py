"""Give each object one id through its shot."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.config import TrackConfig
from viewshift.pipeline.annotation.tables import objects_table, read_objects
from viewshift.pipeline.annotation.tracking import track_clip
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.common import section
from viewshift.workspace.footage import Footage
from viewshift.workspace.per_clip import run_per_clip
from viewshift.workspace.running import run


def track(config: TrackConfig, footage: Footage, entry: Entry) -> pa.Table:
    cleaned, views = footage.table("clean", entry), footage.views(entry)
    frames, cameras = track_clip(read_objects(cleaned), views, config), [v.camera for v in views]
    return objects_table(entry.clip, cameras, frames, cleaned["labels"].to_pylist())


def main() -> None:
    config = section("track", TrackConfig)
    run_per_clip("track", partial(track, config), config, ("clean", "depth"))


if __name__ == "__main__":
    run(main)
