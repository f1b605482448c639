"""What a camera may run into."""

import numpy as np
import shapely

from viewshift.core.geometry.pinhole import invert, transform
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene

ELBOW_ROOM, HEADROOM, KNEE_HEIGHT, GRAZE = 0.25, 0.25, 0.6, 0.03
"""In metres. A walk goes over what is below the knee, and under what leaves headroom."""
WADING = 1.0
"""Whoever holds a camera less than this above a piece of furniture is standing in it."""
STRIDE, MAX_STRIDES = 0.04, 40_000


def first_collision(scene: Scene, poses: np.ndarray) -> tuple[int, str] | None:
    """The first view that is in something, or has gone through it since the last, and what."""
    places = scene.sight.place(poses)
    longest = np.linalg.norm(np.diff(places, axis=0), axis=1).max(initial=0)
    strides = int(np.clip(np.ceil(longest / STRIDE), 1, max(MAX_STRIDES // len(poses), 1)))
    times = np.arange((len(poses) - 1) * strides + 1) / strides
    points = np.column_stack([np.interp(times, np.arange(len(poses)), axis) for axis in places.T])
    hits = [("through the floor" if scene.ceiling else "underground", points[:, 2] < 0)]
    if scene.ceiling is not None:
        outside = ~shapely.contains_xy(shapely.Polygon(scene.outline), points[:, :2])
        hits += [("through a wall", outside), ("through the ceiling", points[:, 2] > scene.ceiling)]
    start = scene.sight.place(np.eye(4))
    for one in (one for one in scene.objects if not _holds(one, start)):
        hits.append((f"through the {one.name} (id {one.id})", _holds(one, points)))
        if one.support == "floor" and one.top > KNEE_HEIGHT and not _holds(one, start, WADING):
            hits.append(
                (f"through or just over the {one.name} (id {one.id})", _holds(one, points, WADING))
            )
    found = [(times[hit.argmax()], name) for name, hit in hits if hit.any()]
    return (int(np.ceil(min(found)[0])), min(found)[1]) if found else None


def _holds(one: SceneObject, points: np.ndarray, above: float = 0) -> np.ndarray:
    inside = transform(points, invert(one.scene_from_box))
    inside = np.abs(inside - np.multiply.outer(inside[..., 2].clip(0, above), [0, 0, 1]))
    return (inside < np.maximum(one.size / 2 - GRAZE, one.size / 4)).all(axis=-1)


class Floor:
    """Where someone can walk with the camera at the source's height."""

    def __init__(self, scene: Scene) -> None:
        height, start = scene.camera_height, shapely.Point(0, 0)
        lowest = min(KNEE_HEIGHT, height - HEADROOM)
        self.shapes, self.names = [], []
        for one in scene.objects:
            if one.top > lowest and one.bottom < height + HEADROOM:
                # A photo may be taken leaning over a bed. Only what reaches the camera then counts.
                over = one.footprint().distance(start) < GRAZE
                self.shapes.append(
                    _at_height(one.mesh.vertices, height) if over else one.footprint()
                )
                self.names.append(f"the {one.name}")
        for bulge in (surface for surface in scene.shell if surface.role == "bulge"):
            self.shapes.append(_at_height(bulge.mesh.vertices, height))
            self.names.append("a wall")
        if scene.ceiling is not None:
            room = shapely.Polygon(scene.outline)
            self.shapes.append(room.envelope.buffer(1e4, quad_segs=1) - room)
            self.names.append("a wall")
        # A camera that starts close to something may stay as close.
        self.margins = np.fmin(0.9 * shapely.distance(start, self.shapes), ELBOW_ROOM)

    def _gaps(self, places: np.ndarray) -> np.ndarray:
        """For each geometry and obstacle, the metres to spare."""
        return np.nan_to_num(
            shapely.distance(places[:, None], self.shapes) - self.margins, nan=np.inf
        )

    def spare(self, xy: np.ndarray) -> np.ndarray:
        return self._gaps(shapely.points(xy)).min(axis=1, initial=np.inf)

    def first_block(self, xy: np.ndarray) -> tuple[int, str] | None:
        """The last point of a route that can be reached, and what is in the way of the next."""
        blocked = np.argwhere(
            self._gaps(shapely.linestrings(np.stack([xy[:-1], xy[1:]], axis=1))) <= 0
        )
        return (int(blocked[0, 0]), self.names[blocked[0, 1]]) if len(blocked) else None


def _at_height(vertices: np.ndarray, height: float) -> shapely.MultiPoint:
    near = vertices[np.abs(vertices[:, 2] - height) < HEADROOM, :2]
    return shapely.MultiPoint(np.unique(near.round(1), axis=0))
