"""Accuracy on footage with true labels and depth, such as Replica: every frame i to i + gap."""

from pathlib import Path

import typer
from sequences import SIZE, make_pairs, pooled, read_clips
from tables import write_table

from viewshift.core.labels.regions import split_objects
from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.pipeline.annotation.alignment import measured_view
from viewshift.pipeline.annotation.tables import Objects


def main(source: Path, checkpoint: Path = PACKAGED, gap: int = 3, every: int = 1) -> None:
    pairs = []
    for clip in read_clips(source):
        layouts = [frame.read_truth("labels", SIZE) for frame in clip.frames]
        objects = [Objects(layout, split_objects(layout)) for layout in layouts]
        views = [measured_view(frame, frame.read_truth("depth", SIZE)) for frame in clip.frames]
        chosen = [(index, index + gap) for index in range(0, len(views) - gap, every)]
        pairs += make_pairs(clip.name, objects, views, chosen)
    methods = PLAIN | model_methods("model", load_model(checkpoint))
    scored = pooled("pairs", methods, pairs) if pairs else {}
    rows = [
        {"Method": f"`{name}`", "mIoU": one["miou"], "Accuracy": one["accuracy"]}
        for name, one in scored.items()
    ]
    write_table("true_layouts", rows, f"{len(pairs)} pairs, {gap} frames apart.")


if __name__ == "__main__":
    typer.run(main)
