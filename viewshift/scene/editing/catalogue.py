"""A new object of any class: a real shape at its usual size."""

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.labels.kinds import IS_FLAT, IS_SHELL, LIKE, Support, among
from viewshift.core.labels.vocabulary import IDS, NAMES
from viewshift.pipeline.scenes.stock import stretches
from viewshift.scene.edits import SIDES, Edit
from viewshift.scene.lifting.forms import forms_of, own_shapes
from viewshift.scene.record import SceneObject

# Width, depth and height in metres, where the packaged shapes are no guide.
_SIZES = {
    "bed": (1.6, 2.1, 0.95),
    "lamp": (0.4, 0.4, 1.55),
    "plant": (0.55, 0.55, 1.1),
    "flower, pot, sculpture, ball": (0.28, 0.28, 0.32),
    "rug": (2.0, 1.4, 0.012),
    "painting, poster, bulletin board": (0.8, 0.03, 0.6),
    "mirror": (0.6, 0.03, 0.9),
    "clock": (0.3, 0.04, 0.3),
    "windowpane, blind": (1.2, 0.03, 1.2),
    "curtain": (0.8, 0.1, 2.1),
    "door, screen door": (0.9, 0.03, 2.05),
    "cushion, pillow": (0.45, 0.2, 0.4),
    "book": (0.16, 0.22, 0.04),
    "bookcase": (0.9, 0.32, 1.9),
    "chest of drawers": (1.0, 0.48, 0.85),
    "countertop, kitchen island": (1.6, 0.7, 0.9),
    "refrigerator": (0.7, 0.68, 1.8),
    "stove, oven, dishwasher": (0.6, 0.6, 0.88),
    "microwave": (0.5, 0.36, 0.3),
    "bathtub": (1.7, 0.75, 0.55),
    "pool table": (2.4, 1.3, 0.8),
    "chandelier, fan": (0.7, 0.7, 0.45),
    "car": (1.8, 4.3, 1.45),
    "bicycle": (0.5, 1.7, 1.0),
    "tree": (4.0, 4.0, 6.0),
    "rock": (1.0, 0.8, 0.6),
    "streetlight": (0.2, 0.2, 5.0),
    "house": (10.0, 8.0, 6.0),
}
_USUAL = {IDS[name]: size for names, size in _SIZES.items() for name in names.split(", ")}
_SMALLER_ON_TOP = {IDS["lamp"]: (0.3, 0.3, 0.5), IDS["plant"]: (0.25, 0.25, 0.35)}
_ON_WALLS = (IS_FLAT & ~among("rug")) | among("clock, sconce, hood, radiator")
_ON_CEILINGS = among("chandelier, light, fan")
_DOWN_TO_THE_FLOOR = among("door, screen door, curtain, radiator")
HANGING_HEIGHT = 1.5


def new_object(number: int, to: int, edit: Edit, on_top: bool) -> SceneObject:
    """About the origin, facing y. `on_top` says that it is to stand on another object."""
    if IS_SHELL[to]:
        raise InputError(f"{NAMES[to]} encloses a scene, and has no shape to {edit.action}")
    usual = (on_top and _SMALLER_ON_TOP.get(to)) or _usual_size(to) or (None,) * 3
    sides = [getattr(edit, side) or default for side, default in zip(SIDES, usual, strict=True)]
    if None in sides:
        raise InputError(f"a {NAMES[to]} has no usual size: give its width, depth and height")
    size, (related, plains) = np.array(sides, float), forms_of(to)
    shapes = (own_shapes(to) or related) if related else plains
    shape = shapes[np.argsort(stretches(shapes, size))[(edit.variant or 0) % len(shapes)]]
    support: Support = "wall" if _ON_WALLS[to] else "ceiling" if _ON_CEILINGS[to] else "floor"
    height = HANGING_HEIGHT if support == "wall" and not _DOWN_TO_THE_FLOOR[to] else size[2] / 2
    one = SceneObject(
        number, to, np.zeros(3), size, 90, shape.mesh.scaled(size), support, None, "added"
    )
    return one.moved(one.centre, np.array([0, 0, height]))


def _usual_size(class_id: int) -> tuple[float, ...] | None:
    for kind in (class_id, int(LIKE[class_id])):
        if kind in _USUAL:
            return _USUAL[kind]
        if shapes := sorted(own_shapes(kind), key=lambda shape: shape.size.prod()):
            return tuple(shapes[len(shapes) // 2].size.tolist())
    return None
