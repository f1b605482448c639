"""Write the pair shards."""

from functools import partial

import numpy as np
import pyarrow as pa

from viewshift.pipeline.annotation.tables import read_depth, read_objects
from viewshift.pipeline.pairs.building import AnnotatedFrame, build_rows, listed_rows
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import SPLITS, count_pairs, shard_table, write_shard
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.common import DATA, section
from viewshift.workspace.footage import Footage, network_about
from viewshift.workspace.owning import writing_into
from viewshift.workspace.per_clip import Done, run_per_clip, write_bundles, write_skipped
from viewshift.workspace.running import run


def lacks_cameras(entry: Entry) -> str | None:
    if entry.form != "bare" or entry.solved:
        return None
    why = entry.reason if entry.worlds else "data.solve is off"
    return (
        f"pairs need cameras, and it has none ({why}). Its labels, tracks and relative depth are "
        "done, and `viewshift export DIR` writes them out"
    )


def annotated_frames(footage: Footage, entry: Entry, config: PairsConfig) -> list[AnnotatedFrame]:
    truths: list[np.ndarray | None] = [None] * len(entry.rows)
    for index, frame in enumerate(footage.read(entry).frames if entry.has_labels else ()):
        truths[index] = (
            frame.read_truth("labels", footage.size) if "labels" in frame.truth else None
        )
    tracked, depth = footage.table("track", entry), footage.table("depth", entry)
    maps = {"layout": tracked["labels"], "instances": tracked["instances"], "depth": depth["depth"]}
    stored = pa.table(maps).to_pylist()
    return [
        AnnotatedFrame(objects, view, truth, config.order_margin, pngs)
        for objects, view, truth, pngs in zip(
            read_objects(tracked), read_depth(depth), truths, stored, strict=True
        )
    ]


def pair(config: PairsConfig, models: dict[str, str], footage: Footage, entry: Entry) -> pa.Table:
    frames = annotated_frames(footage, entry, config)
    if entry.listed:
        return shard_table(listed_rows(entry.clip, entry.video, frames, entry.listed), models)
    return shard_table(build_rows(entry.clip, entry.video, frames, config), models)


def gather(models: dict[str, str], done: Done, skipped: dict[str, str]) -> None:
    with writing_into(DATA) as out:
        write_bundles(done, out / "pairs", by_split=True)
        write_skipped(skipped, out / "pairs")
        for split in SPLITS:
            if not (folder := out / "pairs" / split).exists():
                folder.mkdir()
                write_shard(folder / "empty.parquet", [], models)
            print(f"{split}: {count_pairs(folder)} pairs")


def main() -> None:
    config = section("pairs", PairsConfig)
    models = {stage: network_about(stage)["revision"] for stage in ("segmenter", "depth_net")}
    run_per_clip(
        "pairs",
        partial(pair, config, models),
        (config, models),
        ("track", "depth"),
        gather=partial(gather, models),
        excuse=lacks_cameras,
    )


if __name__ == "__main__":
    run(main)
