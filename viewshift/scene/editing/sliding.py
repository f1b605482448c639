"""A move along what supports an object, in pixels or in metres."""

from dataclasses import replace

import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.scene.edits import Edit
from viewshift.scene.lifting.supports import surface_under
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene
from viewshift.scene.view import View

MAX_SLIDE, SLACK = 3.0, 0.03
"""A move takes an object at most so many times as far away, and so many metres into a wall."""
ALONG_ITS_WALL = 0.25
"""The least cosine between a wall and a move along it."""


def slid(scene: Scene, one: SceneObject, edit: Edit, view: View) -> SceneObject:
    """`scene` is without `one` and its load. One that leaves its carrier drops."""
    if edit.by is not None:
        shift = _by_pixels(scene, one, view, np.array(edit.by))
        shift *= _free_share(scene, one, shift)
    elif edit.shift is not None:
        normal = one.scene_from_box[:3, 1 if one.support == "wall" else 2]
        shift = edit.shift - normal * (edit.shift @ normal)
        # One axis after another, so that it slides along a wall that it meets.
        steps, shift = [shift] if one.support == "wall" else np.diag(shift)[:2], np.zeros(3)
        for step in steps:
            shift += step * _free_share(scene, one.moved(one.centre, shift), step)
    else:
        shift = _in_metres(one, edit, scene.sight.camera(view.pose))
        if (share := _free_share(scene, one, shift)) < 1:
            most = share * np.linalg.norm(shift)
            raise InputError(f"cannot move: the room lets the {one.name} go {most:.2f} m that way")
    one = one.moved(one.centre, shift)
    if one.support != "object":
        return one
    top, carrier = surface_under(one, scene.objects)
    one = one.moved(one.centre, np.array([0, 0, top - one.bottom]))
    return replace(one, support="object" if carrier else "floor", carrier=carrier or None)


def _in_metres(one: SceneObject, edit: Edit, camera: pinhole.Pose) -> np.ndarray:
    bearing = np.arctan2(camera[0, 1], camera[0, 0])
    if one.support != "wall":
        # Along the room's axes, so that a sofa stays against its wall.
        bearing = np.pi / 2 * round(bearing / (np.pi / 2))
    right = np.array([np.cos(bearing), np.sin(bearing), 0])
    level = (edit.right or 0) * right + (edit.forward or 0) * np.cross([0, 0, 1], right)
    if one.support != "wall":
        if edit.up:
            raise InputError(f"cannot move the {one.name} up or down: it hangs on no wall")
        return level
    wall, length = one.scene_from_box[:3, 0], np.linalg.norm(level)
    if abs(level @ wall) < ALONG_ITS_WALL * length:
        raise InputError(f"cannot move the {one.name} that way, which is off its wall")
    return wall * np.sign(level @ wall) * length + [0, 0, edit.up or 0]


def _by_pixels(scene: Scene, one: SceneObject, view: View, pixels: np.ndarray) -> np.ndarray:
    """Along its wall, or level, so that its middle moves by these pixels."""
    camera, size = scene.sight.camera(view.pose), np.array(view.layout.shape[::-1])
    middle, own = pinhole.transform(one.centre, camera), view.instances == one.id
    if own.any():
        middle = (pinhole.unproject(view.depth, view.intrinsics)[own] * scene.unit).mean(axis=0)
    if middle[2] <= 0:
        raise InputError(
            f"cannot move: the {one.name} is behind the camera; name a view that shows it"
        )
    ray = pinhole.rays(
        pinhole.project(middle, view.intrinsics)[:2] + pixels / size, view.intrinsics
    )
    normal = camera[:3, :3] @ one.scene_from_box[:3, 1 if one.support == "wall" else 2]
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = (middle @ normal) / (ray @ normal)
    depth = np.clip(depth if depth > 0 else np.inf, middle[2] / MAX_SLIDE, middle[2] * MAX_SLIDE)
    shift = ray * depth - middle
    return (shift - normal * (shift @ normal)) @ camera[:3, :3]


def _free_share(scene: Scene, one: SceneObject, shift: np.ndarray) -> float:
    """The share of the shift that takes it no farther through a wall, nor off its own."""
    if scene.ceiling is None:
        return 1
    shares, room = np.linspace(0, 1, 101), shapely.Polygon(scene.outline)
    corners = one.corners() + shares[:, None, None] * shift
    strays = [
        shapely.distance(room, shapely.points(corners[..., :2])).max(axis=1),
        (np.abs(corners[..., 2] - scene.ceiling / 2) - scene.ceiling / 2).max(axis=1).clip(0),
    ]
    if one.support == "wall":
        strays.append(
            shapely.distance(room.exterior, shapely.points(corners[..., :2].mean(axis=1)))
        )
    fits = np.logical_and.accumulate(np.all([way < way[0] + SLACK for way in strays], axis=0))
    return float(shares[fits][-1])
