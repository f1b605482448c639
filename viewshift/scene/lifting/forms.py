"""The shapes that an object of each class may have."""

from collections.abc import Callable
from functools import cache

import numpy as np

from viewshift.core.geometry.solids import Plain, plain
from viewshift.core.labels.kinds import IS_FLAT, IS_ROUNDED, LIKE, among
from viewshift.core.labels.vocabulary import IDS, NAMES
from viewshift.model.room.shapes import read_shapes
from viewshift.pipeline.scenes import furniture, landscapes, street
from viewshift.pipeline.scenes.stock import Shape
from viewshift.pipeline.scenes.world import Builder

_FAMILIES = [
    among("table, coffee table, desk"),
    among("sofa, armchair"),
    among("cabinet, chest of drawers, wardrobe, kitchen island"),
    among("chair, swivel chair"),
    among("shelf, bookcase"),
]
_NEVER_A_BOX = IS_ROUNDED | among(
    "chair, swivel chair, stool, toilet, bicycle, car, armchair, sofa"
)
_ONLY_PLAIN = IS_FLAT | among("plant, flower, countertop")
_ROUNDED: dict[str, list[Plain]] = {
    **{name: ["ball", "bevelled"] for name in ("pillow", "cushion")},
    **{name: ["dome", "ball"] for name in ("tree", "plant")},
    **{name: ["dome"] for name in ("rock", "mountain")},
}
_MAKERS: dict[str, Callable[[Builder], object]] = {
    "bed": lambda b: furniture.bed(b, 1.5),
    "sofa": lambda b: furniture.couch(b, "sofa", 2),
    "armchair": lambda b: furniture.couch(b, "armchair", 0.9),
    "chair": lambda b: furniture.chair(b, b.between(0.8, 1)),
    "table": lambda b: furniture.table(b, "table", b.between(0.8, 1.4), 0.8, 0.75),
    "lamp": lambda b: furniture.lamp(b, b.between(0.4, 1.7)),
    "car": street.car,
    "tree": lambda b: street.tree(b, 8),
    "building": lambda b: landscapes.building(b, 16, 9),
    "house": lambda b: landscapes.building(b, 11, 5),
    "mountain": lambda b: landscapes.hill(b, 100, 40),
}


@cache
def forms_of(class_id: int) -> tuple[list[Shape], list[Shape]]:
    """Shapes with proportions of their own, and plain ones that take any."""
    like = int(LIKE[class_id])
    plains: list[Plain] = ["box"] * (not _NEVER_A_BOX[like])
    if IS_ROUNDED[like]:
        plains = _ROUNDED.get(NAMES[like], ["ball"]).copy()
    kin = next((np.flatnonzero(family) for family in _FAMILIES if family[like]), [like])
    shapes = [] if _ONLY_PLAIN[like] else [s for c in kin for s in own_shapes(int(c))]
    if not shapes and not plains:
        plains = ["box"]
    if class_id == IDS["unknown"] or like == IDS["streetlight"]:
        plains.append("cylinder")
    return shapes, [Shape(plain(kind).scaled(np.full(3, 0.5)), np.ones(3), kind) for kind in plains]


@cache
def own_shapes(class_id: int) -> list[Shape]:
    shapes = [*read_shapes().get(class_id, [])]
    for seed in range(3 * (NAMES[class_id] in _MAKERS)):
        _MAKERS[NAMES[class_id]](b := Builder(np.random.default_rng(seed)))
        shapes.append(Shape(*b.objects[0].mesh().in_unit_box(), NAMES[class_id]))
    return shapes
