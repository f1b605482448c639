"""What the report says of the data set."""

import json
from collections import Counter
from typing import Any

import pyarrow.parquet as pq

from viewshift.core.runtime.progress import progress
from viewshift.model.evaluation import report
from viewshift.pipeline.annotation import tables
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.scoring import AnnotationScores
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import SPLITS, count_pairs
from viewshift.workspace.common import DATA, OWN, section
from viewshift.workspace.footage import Footage, network_about, read_skipped

CONTACT_CLIPS, STRIP_CLIPS, SCORED_CLIPS = 24, 3, 100


def score_annotation(footage: Footage) -> dict[str, dict[str, Any]]:
    min_area, margin = (
        section("clean", CleanConfig).min_area,
        section("pairs", PairsConfig).order_margin,
    )
    totals = AnnotationScores(section("track", TrackConfig), min_area, margin)
    held_out = [entry for entry in footage.with_tables("track") if entry.split == "test"]
    for entry in progress(held_out[:SCORED_CLIPS], "scoring the annotation"):
        frames = footage.read(entry).frames
        raw = tables.read_labels(footage.table("segment", entry))
        totals.add_clip(frames, raw, footage.tracked(entry), footage.views(entry))
    networks = {stage: network_about(stage) for stage in ("segmenter", "depth_net")}
    fitted = {
        s: {k: v for k, v in about.items() if k != "revision"} for s, about in networks.items()
    }
    listed = json.loads((DATA / "index" / "pair_list.json").read_bytes())
    counts = {
        key: len(value) if isinstance(value, list) else value for key, value in listed.items()
    }
    fitted["pair_list"] = counts and counts | {"pairs_built": count_pairs(DATA / "pairs" / "test")}
    return {stage: about for stage, about in fitted.items() if about} | totals.summary()


def describe_data(footage: Footage) -> dict[str, Any]:
    entries, tracked = footage.entries(), footage.with_tables("track")
    contact_sheet, strips = {}, dict[str, str]()
    for entry in tracked[:: max(len(tracked) // CONTACT_CLIPS, 1)][:CONTACT_CLIPS]:
        clip, objects = footage.read(entry), footage.tracked(entry)
        contact_sheet[f"{entry.clip} ({entry.split})"] = report.contact_tile(clip, objects)
        if len(strips) < STRIP_CLIPS:
            strips[entry.clip] = report.track_strip(clip, objects, footage.views(entry))
    skipped = [(e.clip, f"index ({e.status})", e.reason) for e in entries if e.reason]
    for stage in ("segment", "depth", "clean", "track", "pairs"):
        skipped += [(clip, stage, why) for clip, why in read_skipped(stage).items()]
    statuses = Counter[str]()
    for bundle in sorted((DATA / "depth" / OWN).glob("*.parquet")):
        statuses.update(pq.ParquetFile(bundle).read(["status"])["status"].to_pylist())
    splits = {
        split: {
            "clips": sum(entry.split == split for entry in tracked),
            "frames": sum(len(entry.rows) for entry in tracked if entry.split == split),
            "pairs": count_pairs(DATA / "pairs" / split),
        }
        for split in SPLITS
    }
    return {
        "splits": splits,
        "thinned": sum(entry.thinned for entry in entries),
        "depth_statuses": statuses,
        "skipped": skipped,
        "contact_sheet": contact_sheet,
        "strips": strips,
    }
