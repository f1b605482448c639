"""Depth aligned from the cameras alone, against a sensor. The cameras must be in metres."""

from collections import Counter
from pathlib import Path

import numpy as np
import typer
from sequences import SIZE, read_clips
from tables import write_table

from viewshift.core.labels.scores import abs_rel, best_scale_and_shift
from viewshift.pipeline.annotation.alignment import align_clip
from viewshift.pipeline.annotation.matching import flow_image
from viewshift.pipeline.perception.loading import load_network


def main(source: Path, depth_net: str = "data/depth_net") -> None:
    network = load_network(depth_net, "depth").for_inference(mixed=True)
    rows = []
    for clip in read_clips(source):
        greys, disparities = [], []
        for image in clip.images():
            greys.append(flow_image(image))
            disparities.append(network.disparity([image], SIZE, SIZE)[0])
        views, errors = align_clip(clip.frames, greys, disparities), []
        for frame, view, disparity in zip(clip.frames, views, disparities, strict=True):
            sensor = frame.read_truth("depth", SIZE)
            depths = (view.depth * view.unit, best_scale_and_shift(disparity, sensor))
            errors.append([abs_rel(depth, sensor) for depth in depths])
        ours, best = np.mean(errors, axis=0)
        statuses = Counter(view.status for view in views)
        rows.append(
            {
                "Clip": clip.name,
                "AbsRel": f"{ours:.3f}",
                "Against the best scale and shift": f"{ours / best:.2f}×",
                "Frames": ", ".join(f"{count} {status}" for status, count in statuses.items()),
            }
        )
    write_table("alignment", rows)


if __name__ == "__main__":
    typer.run(main)
