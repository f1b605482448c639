"""Warps, the packaged model and label fusion on all clips of a workspace, at fixed gaps in time.

Run it in a workspace after `dvc exp run clean -S data.carry=0`.
Pairs go forward in time, with no overlap filter.
"""

import sys
from collections.abc import Mapping, Sequence

import numpy as np
import typer
from sequences import make_pairs, pooled, scene_methods
from tables import write_measures, write_table

from viewshift.core.labels import scores
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.evaluation.methods import PLAIN, Method, model_methods
from viewshift.pipeline.annotation.cleanup import clean_clip
from viewshift.pipeline.annotation.config import CleanConfig
from viewshift.pipeline.annotation.tables import DepthView, read_labels
from viewshift.pipeline.pairs.building import share_voters
from viewshift.pipeline.pairs.shards import Pair
from viewshift.workspace.footage import Footage

GAP_SLACK_SECONDS = 0.09


def apart(views: Sequence[DepthView], seconds: float) -> list[tuple[int, int]]:
    times = np.array([view.camera.time for view in views]) / 1e6
    misses = np.abs(times[None] - times[:, None] - seconds)
    return [(i, int(row.argmin())) for i, row in enumerate(misses) if row.min() < GAP_SLACK_SECONDS]


def gap_row(gap: str, methods: Mapping[str, Method], pairs: Sequence[Pair]) -> dict[str, object]:
    return {"Gap": gap, "Pairs": len(pairs)} | {
        f"`{name}`": f"{one['accuracy']:.3f} / {one['miou']:.3f}"
        for name, one in pooled(gap, methods, pairs).items()
    }


def warp_disagreement(pairs: Sequence[Pair]) -> float:
    return 1 - pooled("fusion", {"depth": PLAIN["depth"]}, pairs)["depth"]["accuracy"]


def main(with_model: bool = True, split: str | None = None) -> None:
    footage, gaps = Footage.from_index(), (1 / 3, 1.0, 2.0)
    if footage.carry:
        sys.exit("error: it pairs any two frames, which must not share a key: set data.carry to 0")
    pairs = {(gap, kind): [] for gap in gaps for kind in ("all", "unfused", "fused")}
    against_truth = {"unfused": scores.empty_tally(), "fused": scores.empty_tally()}
    for entry in footage.with_tables("segment", "depth"):
        if split not in (None, entry.split):
            continue
        frames, labels = footage.read(entry).frames, read_labels(footage.table("segment", entry))
        views = footage.views(entry)
        unfused, fused = (
            clean_clip(labels, views, c) for c in (CleanConfig(fuse_seconds=0), CleanConfig())
        )
        for gap in gaps:
            chosen = apart(views, gap)
            independent = [(s, t) for s, t in chosen if not share_voters(fused[s], fused[t])]
            pairs[gap, "all"] += make_pairs(entry.clip, unfused, views, chosen)
            pairs[gap, "unfused"] += make_pairs(entry.clip, unfused, views, independent)
            pairs[gap, "fused"] += make_pairs(entry.clip, fused, views, independent)
        for frame, *cleaned in zip(frames, unfused, fused, strict=True):
            for total, objects in zip(against_truth.values(), cleaned, strict=True):
                if "labels" in frame.truth:
                    total += scores.tally(objects.labels, frame.read_truth("labels", footage.size))
    methods = dict(PLAIN)
    if with_model:
        methods |= model_methods("packaged", load_model(PACKAGED)) | scene_methods()
    groups = {f"{gap:.2g} s": pairs[gap, "all"] for gap in gaps}
    groups["1 s, fused labels"] = pairs[1.0, "fused"]
    rows = [gap_row(gap, methods, some) for gap, some in groups.items() if some]
    write_table("real_pairs", rows, "Cells are accuracy / mIoU.")
    fusion = {}
    if pairs[1 / 3, "fused"]:
        before, after = (warp_disagreement(pairs[1 / 3, kind]) for kind in ("unfused", "fused"))
        fusion["Change in the depth warp's disagreement at 0.33 s"] = f"{after / before - 1:+.0%}"
    for kind, total in against_truth.items():
        if total.any():
            fusion[f"mIoU against true labels, {kind}"] = scores.mean_iou(total)
            fusion[f"Accuracy against true labels, {kind}"] = scores.accuracy(total)
    write_measures("fusion", fusion)


if __name__ == "__main__":
    typer.run(main)
