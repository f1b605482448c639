"""Warps, the packaged model and label fusion on all clips of a workspace, at fixed gaps in time.

Run it in a workspace after `dvc repro clean`. Pairs go forward in time, with no overlap filter.
"""

from collections.abc import Sequence

import numpy as np
import typer
from sequences import make_pairs, print_pooled

from viewshift.core.labels import scores
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.pipeline.annotation.cleanup import clean_clip
from viewshift.pipeline.annotation.config import CleanConfig
from viewshift.pipeline.annotation.tables import DepthView, read_labels
from viewshift.pipeline.pairs.building import share_voters
from viewshift.workspace.footage import Footage

GAP_SLACK_SECONDS = 0.09


def apart(views: Sequence[DepthView], seconds: float) -> list[tuple[int, int]]:
    times = np.array([view.camera.time for view in views]) / 1e6
    misses = np.abs(times[None] - times[:, None] - seconds)
    return [(i, int(row.argmin())) for i, row in enumerate(misses) if row.min() < GAP_SLACK_SECONDS]


def main(with_model: bool = True, split: str | None = None) -> None:
    footage, gaps = Footage.from_index(), (1 / 3, 1.0, 2.0)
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
    methods = PLAIN | (model_methods("packaged", load_model(PACKAGED)) if with_model else {})
    for gap in gaps:
        print_pooled(f"{gap:.2f} s, unfused", methods, pairs[gap, "all"])
    print_pooled("1.00 s, fused", methods, pairs[1.0, "fused"])
    before, after = (
        1
        - print_pooled(
            f"0.33 s, no shared voters, {kind}", {"depth": PLAIN["depth"]}, pairs[1 / 3, kind]
        )["depth"]
        for kind in ("unfused", "fused")
    )
    print(f"fusion changes the depth warp's disagreement by {after / before - 1:+.1%}")
    for kind, total in against_truth.items():
        if total.any():
            print(f"{kind} labels against the truth: {scores.label_scores(total)}")


if __name__ == "__main__":
    typer.run(main)
