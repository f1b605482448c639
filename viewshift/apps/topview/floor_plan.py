"""A room's scene from above: its floor, its walls, and what is in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import IDS, UNKNOWN
from viewshift.scene.scene import Scene

MARGIN, MIN_NAMED_METRES = 0.08, 0.4


@dataclass(frozen=True)
class FloorPlan:
    """The walls run along the page, and the camera looks up it as nearly as they allow."""

    layout: np.ndarray
    camera: tuple[int, int]
    names: list[tuple[int, tuple[float, float]]]
    """Each large thing's class, and the pixel at its centre."""
    cell: float
    """A pixel's side, in the input's median depths."""


def floor_plan(scene: Scene, side: int) -> FloorPlan:
    if scene.ceiling is None:
        raise InputError("the input is outdoors, and shows no road or sidewalk to draw from above")
    low, high = scene.outline.min(axis=0), scene.outline.max(axis=0)
    metres = float((high - low).max() / side / (1 - 2 * MARGIN))

    def pixels(xy: np.ndarray) -> np.ndarray:
        return (side / 2 - (xy - (low + high) / 2)[..., ::-1] / metres).round().astype(np.int32)

    plan, names, thickness = np.zeros((side, side), np.uint8), [], max(side // 100, 1)
    cv2.fillPoly(plan, [pixels(scene.outline)], IDS["floor"])
    cv2.polylines(plan, [pixels(scene.outline)], True, IDS["wall"], 2 * thickness)
    shown = (one for one in scene.objects if one.support != "ceiling" and one.class_id != UNKNOWN)
    # The lowest first, so that what lies on a thing shows.
    for one in sorted(shown, key=lambda one: one.centre[2] - one.size[2] / 2 + one.size[2] / 10):
        corners = cv2.convexHull(pixels(one.corners()[:, :2]))
        cv2.fillPoly(plan, [corners], one.class_id)
        cv2.polylines(plan, [corners], True, one.class_id, thickness // 2)
        if one.size[:2].max() > MIN_NAMED_METRES and one.support != "object":
            names.append((one.class_id, tuple(pixels(one.centre[:2]).tolist())))
    return FloorPlan(plan, tuple(pixels(np.zeros(2)).tolist()), names, metres / scene.unit)
