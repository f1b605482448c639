"""An object that is added by its outline in a view."""

import numpy as np
import shapely

from viewshift.core.errors import InputError
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.geometry.solids import prism
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, Support
from viewshift.core.labels.vocabulary import IDS, class_id
from viewshift.scene.edits import Edit
from viewshift.scene.record import SceneObject
from viewshift.scene.scene import Scene
from viewshift.scene.view import View

IN_FRONT, FLAT_THICKNESS = 0.995, 0.01
"""Shares of the depth."""


def added_slab(scene: Scene, edit: Edit, view: View) -> SceneObject:
    """The mask as a slab, upright if its foot is on the ground, else laid on what is behind it."""
    mask, lens, to = _mask_of(edit, view.layout.shape), view.intrinsics, class_id(edit.to or 0)
    rows, columns = np.nonzero(mask)
    uv1 = np.column_stack(
        [(columns + 0.5) / mask.shape[1], (rows + 0.5) / mask.shape[0], 0 * rows + 1]
    )
    disparity, foot = 1 / (view.depth[mask] * scene.unit), rows == rows.max()
    beneath = int(np.bincount(view.instances[mask][foot]).argmax())
    class_beneath, camera = scene.drawer.classes[beneath], scene.sight.camera(view.pose)
    if stands := IS_GROUND[class_beneath] and not IS_GROUND[to]:
        ahead = np.cross(camera[:3, 0:3] @ [0, 0, 1], [1, 0, 0])
        plane = ahead @ np.linalg.inv(pinhole.lens_matrix(lens)[:, :3])
        plane *= np.median(disparity[foot]) / (np.median(uv1[foot] @ plane) or 1)
    else:
        plane = np.linalg.lstsq(uv1, disparity)[0]
    # It is to show wherever it was drawn, so it comes forward until nothing hides it.
    plane[2] += max((disparity - uv1 @ plane).max(), 0)
    width = np.ptp(uv1[:, 0]) / lens[0]
    thickness = FLAT_THICKNESS if IS_FLAT[to] or not stands else min(width, 0.4)
    slab = prism(_outline(mask), 0, 1)
    uv, back = slab.vertices[:, :2] / mask.shape[::-1], slab.vertices[:, 2]
    depth = (IN_FRONT + thickness * back) / np.maximum(
        uv @ plane[:2] + plane[2], disparity.min() / 2
    )
    mesh = Mesh(pinhole.rays(uv, lens) * depth[:, None], slab.faces).moved(pinhole.invert(camera))
    # Its front faces the way that its plane does, to the nearest of the walls' directions.
    x, y, _ = -(plane @ pinhole.lens_matrix(lens)[:, :3]) @ camera[:3, :3]
    heading = 45.0 * round(np.degrees(np.arctan2(y, x)) / 45) % 360
    turned = upright_pose((0, 0, 0), np.radians(heading - 90))
    low, high = mesh.moved(turned.T).bounds()
    carrier = beneath if beneath and not scene.drawer.is_shell[beneath] else None
    on_shell: Support = "ceiling" if class_beneath == IDS["ceiling"] else "wall"
    support: Support = "object" if carrier else "floor" if IS_GROUND[class_beneath] else on_shell
    solid = (pinhole.transform((low + high) / 2, turned), high - low, heading, mesh)
    return SceneObject(scene.next_id(), to, *solid, support, carrier, "added")


def _mask_of(edit: Edit, size: tuple[int, ...]) -> np.ndarray:
    if edit.box is not None:
        left, top, right, bottom = edit.box
        y, x = np.ogrid[: size[0], : size[1]]
        mask = (x >= left) & (x < right) & (y >= top) & (y < bottom)
    else:
        mask = np.asarray(edit.mask, dtype=bool)
    if mask.shape != size:
        raise InputError(f"cannot add: the mask is {mask.shape}, but the view is {size}")
    if not mask.any():
        raise InputError(
            f"cannot add: the box or mask covers no part of the {size[1]}x{size[0]} view"
        )
    return mask


def _outline(mask: np.ndarray) -> shapely.Geometry:
    """Along the edges of its pixels."""
    rows, steps = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = shapely.box(steps[::2], rows[::2], steps[1::2], rows[::2] + 1)
    return shapely.union_all(runs).simplify(0)
