"""Score Factored3D beside a per-class average, with true boxes and with our own."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.figure import panels
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.apps.factored.records import from_row
from viewshift.apps.factored.scoring import Detections, errors, medians
from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels import scores
from viewshift.core.labels.vocabulary import IDS
from viewshift.core.runtime.progress import progress
from viewshift.core.training.stream import spread_rows
from viewshift.model.evaluation.report import Section, write_tables
from viewshift.pipeline.perception.loading import load_network
from viewshift.workspace.common import DATA, OWN, REPORTS, section
from viewshift.workspace.footage import network_about
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run

EXAMPLES = 8
FURNITURE = [IDS[name] for name in ("bed", "chair", "desk", "sofa", "table", "television")]
"""The classes that Factored3D's authors score."""


def main() -> None:
    if network_about("segmenter")["revision"] == "given":
        raise InputError("our own boxes need a segmenter, and segment.model is given")
    model, segmenter = (
        Factored3D.load(DATA / "factored" / "factored.safetensors"),
        load_network(DATA / "segmenter" / OWN, "labels"),
    )
    own, found, classes, rooms = defaultdict(list), defaultdict[str, Detections](Detections), [], []
    examples, test = (
        Section("Examples", "With our own boxes."),
        Path(section("factored", FactoredConfig).data) / "test",
    )
    for number, (image, truth) in enumerate(progress(map(from_row, spread_rows(test)), "scoring")):
        lens, things = truth.intrinsics, truth.things
        ours = Query.with_own_boxes(image, segmenter.labels([image], *image.shape[:2])[0], lens)
        scene, chances = model.predict(ours)
        found["model"].add(scene.things, chances, things)
        # The baseline has no score of its own, so it ranks its boxes by the model's.
        found["class_average"].add(
            model.averages.predict(ours.classes, ours.boxes, lens), chances, things
        )
        given = model.predict(Query(image, ours.layout, lens, things.classes, things.boxes))[
            0
        ].things
        average = model.averages.predict(things.classes, things.boxes, lens)
        for name, predicted in (("model", given), ("class_average", average)):
            own[name].append(errors(predicted, things).diagonal().T)
        classes.append(things.classes)
        rooms.append(
            scores.abs_rel(
                stretch_nearest(scene.room_depth, *truth.room_depth.shape), truth.room_depth
            )
        )
        if number % 8 == 0 and len(examples.examples) < EXAMPLES:
            tiles = panels(scene)
            examples.show(
                "",
                {"picture": stretch_smooth(image, *tiles["depth, new view"].shape[:2])} | tiles,
                "jpeg",
            )
    if not classes:
        raise InputError(f"{test} has no pictures to score")
    every, is_furniture = (
        {name: np.concatenate(rows) for name, rows in own.items()},
        np.isin(np.concatenate(classes), FURNITURE),
    )
    sections = [
        Section(
            "true boxes",
            f"Medians over {len(is_furniture)} objects in {len(rooms)} pictures.",
            {n: medians(e) for n, e in every.items()},
        ),
        Section(
            "true boxes, furniture",
            "Beds, chairs, desks, sofas, tables and televisions.",
            {n: medians(e[is_furniture]) for n, e in every.items()},
        ),
        Section(
            "our boxes", "Average precision.", {name: one.summary() for name, one in found.items()}
        ),
        Section(
            "empty room",
            "In metres, with no scaling.",
            {"model": {"abs_rel": float(np.mean(rooms))}},
        ),
    ]
    with writing_into(REPORTS) as out:
        write_tables(out / "factored", "viewshift: factored scenes", [*sections, examples])
    print(f"See {REPORTS / 'factored/index.html'}")


if __name__ == "__main__":
    run(main)
