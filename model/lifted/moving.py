"""The lifted model's new view: what is seen is moved, and then its holes are filled."""

import numpy as np

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.lifted import filling
from viewshift.model.lifted.completion import Completer
from viewshift.model.lifted.invention import Inventor
from viewshift.model.lifted.partial import with_staples
from viewshift.model.lifted.surface import Surface

CAUTIOUS_MARGIN = 0.6
"""New objects keep this many frame widths away from the source's frame."""


def class_table(layout: np.ndarray, instances: np.ndarray) -> np.ndarray:
    classes = np.zeros(instances.max() + 1, dtype=np.int64)
    classes[instances] = layout
    return with_staples(classes)


def moved_layout(
    networks: tuple[Completer, Inventor],
    surface: Surface,
    classes: np.ndarray,
    lens: Intrinsics,
    pose: Pose,
) -> np.ndarray:
    height, width = surface.outlines.shape
    coarse, fine = surface.draw(lens, pose, (SIDE, SIDE)), surface.draw(lens, pose, (height, width))
    if not (hole := fine.ids < 0).any():
        return classes[fine.ids]
    filled, features = filling.complete(networks[0], coarse, classes, lens, (height, width))
    points = pinhole.transform(pinhole.unproject(filled.depth, lens), pinhole.invert(pose))
    uv = pinhole.project(points, surface.intrinsics)[..., :2]
    free = (np.abs(uv - 0.5).max(axis=2) > 0.5 + CAUTIOUS_MARGIN) & (coarse.ids < 0)
    rng = np.random.default_rng(0)
    things, classes = filling.invent(networks[1], features, filled, free, classes, rng)
    return classes[np.where(hole, np.where(things > 0, things, filled.instances), fine.ids)]
