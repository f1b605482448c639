"""In a workspace, as JSON: each step's time after the networks, and the annotation's scores.

0.1.0 runs this too, so it imports only what both releases have.
"""

import json
import time
from functools import partial

import cv2

from viewshift.pipeline.annotation.alignment import align_clip
from viewshift.pipeline.annotation.config import CleanConfig, TrackConfig
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.annotation.scoring import AnnotationScores
from viewshift.pipeline.annotation.tables import read_labels
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.stages import clean, pairs, track


def scores_here() -> dict[str, float]:
    """Those that the footage has the truth for."""
    footage = clean.Footage.from_index()
    totals = AnnotationScores(TrackConfig(), CleanConfig().min_area, PairsConfig().order_margin)
    for entry in footage.with_tables("track"):
        raw, tracked = read_labels(footage.table("segment", entry)), footage.tracked(entry)
        totals.add_clip(footage.read(entry).frames, raw, tracked, footage.views(entry))
    found = totals.summary()
    wanted = {
        "mIoU": ("clean", "miou"),
        "Accuracy": ("clean", "accuracy"),
        "AbsRel": ("depth", "abs_rel"),
        "IDF1": ("track", "idf1"),
        "IDF1 on true masks": ("track", "idf1_on_true_masks"),
    }
    return {title: found[stage][name] for title, (stage, name) in wanted.items() if stage in found}


def milliseconds_here() -> dict[str, float]:
    """For a frame, on one core, with reading and encoding its tables: the best of three passes."""
    cv2.setNumThreads(1)
    footage, costs = clean.Footage.from_index(), {}
    entries = footage.with_tables("track")
    inputs = {
        entry.clip: (
            clip.frames,
            [*map(flow_image, clip.images())],
            [1 / view.depth for view in footage.views(entry)],
        )
        for entry, clip in zip(entries, map(footage.read, entries), strict=True)
    }
    steps = {
        "Alignment": lambda _, entry: align_clip(*inputs[entry.clip]),
        "Cleanup": partial(clean.clean, CleanConfig()),
        "Tracking": partial(track.track, TrackConfig()),
        "Pairs": partial(pairs.pair, PairsConfig(), {}),
    }
    for name, step in [*steps.items()] * 3:
        start = time.perf_counter()
        for entry in entries:
            step(footage, entry)
        took = 1000 * (time.perf_counter() - start) / sum(len(entry.rows) for entry in entries)
        costs[name] = min(took, costs.get(name, took))
    return costs


if __name__ == "__main__":
    print(json.dumps([milliseconds_here(), scores_here()]))
