"""Write the pair shards."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.tables import object_rows
from viewshift.pipeline.pairs.building import StoredFrame, build_rows, listed_rows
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


def annotated_frames(footage: Footage, entry: Entry, config: PairsConfig) -> list[StoredFrame]:
    truths = {
        frame.row: partial(frame.read_truth, "labels", footage.size)
        for frame in (footage.read(entry).frames if entry.has_labels else ())
        if "labels" in frame.truth
    }
    rows = object_rows(footage.table("track", entry)), footage.table("depth", entry).to_pylist()
    return [
        StoredFrame(tracked, depth, truths.get(depth["row"]), config.order_margin)
        for tracked, depth in zip(*rows, strict=True)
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
