"""Factored3D on real photos that have `labels/` and `depth/` beside `images/`, such as NYU's.

It scores the empty room where the photo shows wall, floor or ceiling, and writes a page to look at.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import typer
from tables import write_table

from viewshift.apps.factored.figure import panels
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.core.geometry.pinhole import centred_lens
from viewshift.core.io import images
from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.runtime.progress import progress
from viewshift.inputs.source import fov_to_fx
from viewshift.model.evaluation.report import Section, render
from viewshift.pipeline.perception.loading import load_network
from viewshift.workspace.owning import writing_into

ROOM, EXAMPLES = [IDS[name] for name in ("wall", "floor", "ceiling")], 8


def main(
    source: Path,
    segmenter: str = "data/segmenter",
    fov: float = 63.3,
    every: int = 1,
    checkpoint: Path | None = None,
    out: Path = Path("reports/factored-photos"),
) -> None:
    model, network = (
        Factored3D.load(checkpoint),
        load_network(segmenter, "labels").for_inference(True),
    )
    errors, examples = defaultdict(list), Section("Examples")
    photos = [*images.files_by_stem(source / "images").items()][::every]
    for number, (stem, path) in enumerate(progress(photos, "photos")):
        photo, depth = images.read_frame(path), images.read_depth(source / "depth" / f"{stem}.png")
        layout, lens = (
            network.labels([photo], *depth.shape)[0],
            centred_lens(*depth.shape, fov_to_fx(fov)),
        )
        scene = model.predict(Query.with_own_boxes(photo, layout, lens))[0]
        known = np.isin(images.read_labels(source / "labels" / f"{stem}.png"), ROOM) & (depth > 0)
        if known.any():
            room = images.stretch_smooth(scene.room_depth, *depth.shape)[known]
            for name, guess in (("Ours", room), ("A constant 3 m", np.full_like(room, 3))):
                scaled = guess * np.median(depth[known] / guess)
                errors[name].append([scores.abs_rel(one, depth[known]) for one in (guess, scaled)])
        if number % max(len(photos) // EXAMPLES, 1) == 0:
            tiles = panels(scene)
            shown = images.stretch_smooth(photo, *tiles["depth, new view"].shape[:2])
            examples.show(stem, {"photo": shown} | tiles, "jpeg")
    means = {name: np.mean(values, axis=0).tolist() for name, values in errors.items()}
    rows = [
        {"Room": name, "AbsRel": metres, "After one scale a photo": scaled}
        for name, (metres, scaled) in means.items()
    ]
    write_table("factored_photos", rows, f"{len(errors['Ours'])} photos.")
    with writing_into(out) as fresh:
        render(
            "tables.html",
            fresh / "index.html",
            title="viewshift: factored photos",
            sections=[examples],
        )


if __name__ == "__main__":
    typer.run(main)
