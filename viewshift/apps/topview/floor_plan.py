"""A room from above, from the lifted model's depth: its floor, its walls, and what is in it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import median_filter

from viewshift.core.geometry import pinhole
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import IDS, IS_STUFF, UNKNOWN
from viewshift.model.lifted.scene import Scene

SAMPLE_SIDE, BEARINGS = 128, 64
MAX_TILT_DEGREES, MIN_PIXELS, MARGIN = 35, 25, 0.08
_FLOORS, _OVERHEAD = (
    [IDS["floor"], IDS["rug"]],
    [IDS[n] for n in ("ceiling", "light", "chandelier")],
)


@dataclass(frozen=True)
class FloorPlan:
    """The camera looks up the page."""

    layout: np.ndarray
    camera: tuple[int, int]
    names: list[tuple[int, tuple[float, float]]]
    """Each thing's class, and the pixel at its centre."""
    cell: float
    """A pixel's side, in the input's median depths."""


def floor_plan(scene: Scene, side: int) -> FloorPlan:
    view = next(scene.views([np.eye(4)]))
    layout, instances, depth = (
        stretch_nearest(one, SAMPLE_SIDE, SAMPLE_SIDE)
        for one in (view.layout, view.instances, view.depth)
    )
    points = pinhole.unproject(depth, scene.intrinsics)
    level = _levelling(points[np.isin(layout, _FLOORS)])
    points = points @ level.T
    outline = _outline(points, layout)
    low, high = np.vstack([outline, [0, 0]]).min(axis=0), np.vstack([outline, [0, 0]]).max(axis=0)
    cell = float((high - low).max() / side / (1 - 2 * MARGIN))

    def pixels(xz: np.ndarray) -> np.ndarray:
        return ((xz - (low + high) / 2) / cell * [1, -1] + side / 2).round().astype(np.int32)

    plan, names, thickness = np.zeros((side, side), np.uint8), [], max(side // 100, 1)
    cv2.fillPoly(plan, [pixels(np.vstack([outline, [0, 0]]))], IDS["floor"])
    cv2.polylines(plan, [pixels(outline)], False, IDS["wall"], 2 * thickness)
    things = []
    for thing in np.flatnonzero(np.bincount(instances.ravel()) >= MIN_PIXELS):
        own, class_id = instances == thing, int(scene.classes[thing])
        if (class_id == IDS["rug"] or not IS_STUFF[class_id]) and class_id not in _OVERHEAD:
            things.append((class_id, points[own]))
    # The lowest first, so that what lies on a thing shows.
    for class_id, own_points in sorted(things, key=lambda thing: -np.median(thing[1][:, 1])):
        footprint = pixels(_without_strays(own_points[:, ::2]))
        corners = cv2.boxPoints(cv2.minAreaRect(footprint)).round().astype(np.int32)
        cv2.fillPoly(plan, [corners], class_id)
        cv2.polylines(plan, [corners], True, class_id, thickness)
        names.append((class_id, tuple(corners.mean(axis=0).tolist())))
    return FloorPlan(plan, tuple(pixels(np.zeros(2)).tolist()), names, cell)


def _levelling(floor: np.ndarray) -> np.ndarray:
    """The rotation that makes the floor level; none if too little shows to say."""
    if len(floor) < 10 * MIN_PIXELS:
        return np.eye(3)
    down = np.linalg.svd(floor - floor.mean(axis=0), full_matrices=False)[2][2]
    down = down * np.sign(down[1])
    if down[1] < np.cos(np.radians(MAX_TILT_DEGREES)):
        return np.eye(3)
    right = np.cross(down, [0, 0, 1]) / np.linalg.norm(np.cross(down, [0, 0, 1]))
    return np.array([right, down, np.cross(right, down)])


def _outline(points: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """Where the room ends in each direction. The floor runs on under and behind the furniture."""
    x, z = points[..., 0], np.maximum(points[..., 2], 1e-3)
    bearing, reach = np.arctan2(x, z), np.hypot(x, z)
    edges = np.linspace(bearing[len(x) // 2].min(), bearing[len(x) // 2].max(), BEARINGS + 1)
    sector, ends = np.digitize(bearing, edges) - 1, np.ones(BEARINGS)
    solid = (layout != UNKNOWN) & ~np.isin(layout, _OVERHEAD)
    for index in range(BEARINGS):
        own = sector == index
        if (candidates := reach[own & solid] if (own & solid).any() else reach[own]).size:
            ends[index] = np.percentile(candidates, 85)
    ends, middles = median_filter(ends, 5, mode="nearest"), (edges[1:] + edges[:-1]) / 2
    outline = np.column_stack([ends * np.sin(middles), ends * np.cos(middles)]).astype(np.float32)
    return cv2.approxPolyDP(outline, 0.04 * float(np.median(ends)), closed=False)[:, 0]


def _without_strays(xz: np.ndarray) -> np.ndarray:
    """Depth is blurred at outlines, which would smear a footprint along the line of sight."""
    reach = np.hypot(*xz.T)
    near, far = np.percentile(reach, [5, 90])
    return xz[(reach >= near) & (reach <= far)]
