"""Edits change the scene's surfaces, so every view follows."""

from dataclasses import replace

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import UNKNOWN, class_id
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.lifted.filling import IN_FRONT, resting_depth
from viewshift.model.lifted.partial import with_staples
from viewshift.model.lifted.scene import Scene, View
from viewshift.model.lifted.surface import Surface
from viewshift.scene.edits import Edit


def apply_edit(scene: Scene, edit: Edit, pose: Pose, lens: Intrinsics) -> None:
    """`pose` and `lens` are those of the view that the edit is made in."""
    view = next(scene.views([pose], [lens]))
    if edit.action == "add":
        _add(scene, edit, view, pose, lens)
        return
    chosen = pick_object(edit, view)
    if edit.to is not None:
        scene.classes[chosen] = class_id(edit.to)
    else:
        parts, own_class = _lift_out(scene, chosen), scene.classes[chosen]
        # While it is away it has no class, so the gap cannot be filled with more of it.
        scene.classes[chosen] = UNKNOWN
        scene.classes = with_staples(scene.classes)
        scene.grow([np.eye(4)])
        if edit.action != "delete":
            behind = next(scene.views([pose], [lens])).depth
            scene.known += _put_back(parts, edit, view.instances == chosen, behind, pose, lens)
            scene.classes[chosen] = own_class
    scene.classes = with_staples(scene.classes)


def pick_object(edit: Edit, view: View) -> int:
    height, width = view.layout.shape
    if edit.at is not None:
        x, y = edit.at
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(
                f"the point {x:g},{y:g} is outside the view, which is {width}x{height}"
            )
        ids, what = view.instances[int(y), int(x)].ravel(), f"labelled object at {x:g},{y:g}"
    elif edit.name is not None:
        ids, what = view.instances[view.layout == class_id(edit.name)], edit.name
    else:
        ids, what = view.instances[view.instances == edit.id], f"object with the id {edit.id}"
    if not ids.any():
        raise InputError(f"cannot {edit.action}: that view shows no {what}")
    return int(np.bincount(ids).argmax())


def _lift_out(scene: Scene, chosen: int) -> list[Surface]:
    parts = [surface.select(surface.ids == chosen) for surface in scene.known + scene.invented]
    scene.known = [surface.select(surface.ids != chosen) for surface in scene.known]
    scene.invented = [surface.select(surface.ids != chosen) for surface in scene.invented]
    return [part for part in parts if len(part.ids)]


def _put_back(
    parts: list[Surface],
    edit: Edit,
    mask: np.ndarray,
    behind: np.ndarray,
    pose: Pose,
    lens: Intrinsics,
) -> list[Surface]:
    """Shift and scale about the object's foot, keeping its distance from what it rests on."""
    size = np.array(mask.shape[::-1])
    rows, columns = np.nonzero(mask)
    foot = np.array([(columns.min() + columns.max() + 1) / 2, rows.max() + 1]) / size
    new_foot = foot + np.array(edit.by or (0, 0)) / size
    support = cv2.blur(stretch_nearest(behind, SIDE, SIDE), (3, 3))
    farther = pinhole.sample_nearest(support, new_foot) / pinhole.sample_nearest(support, foot)
    # Wherever it lands it must show in this view, so it stays in front of the nearest thing around.
    limit = IN_FRONT * _nearest_around(behind)
    placed = []
    for part in parts:
        uvz = pinhole.project(pinhole.transform(part.corners, pose), lens)
        ahead = uvz[..., 2].min(axis=1) > 0
        uv = new_foot + (uvz[ahead, :, :2] - foot) * (edit.scale or 1)
        depth = np.minimum(uvz[ahead, :, 2] * farther, pinhole.sample_nearest(limit, uv))
        corners = pinhole.transform(pinhole.rays(uv, lens) * depth[..., None], pinhole.invert(pose))
        placed.append(replace(part.select(ahead), corners=corners))
    return placed


def _nearest_around(depth: np.ndarray) -> np.ndarray:
    reach = np.ones([2 * side // SIDE + 1 for side in depth.shape], np.uint8)
    return stretch_nearest(cv2.erode(depth, reach), SIDE, SIDE)


def _add(scene: Scene, edit: Edit, view: View, pose: Pose, lens: Intrinsics) -> None:
    height, width = view.layout.shape
    if edit.box is not None:
        left, top, right, bottom = edit.box
        y, x = np.ogrid[:height, :width]
        mask = (x >= left) & (x < right) & (y >= top) & (y < bottom)
    else:
        mask = np.asarray(edit.mask, dtype=bool)
    if mask.shape != (height, width) or not mask.any():
        raise InputError(f"cannot add: the box or mask covers no part of the {width}x{height} view")
    cells = cv2.resize(mask.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA) > 0
    depth = resting_depth(
        cells, _nearest_around(view.depth), stretch_nearest(view.layout, SIDE, SIDE)
    )
    surface = Surface.lift(mask * len(scene.classes), depth, lens, pose)
    scene.known.append(surface.select(surface.ids > 0))
    scene.classes = np.append(scene.classes, class_id(edit.to or UNKNOWN))
