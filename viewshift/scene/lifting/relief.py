"""Solids for the pixels that no fitted shape explains: a surface at their depth, with a back."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from viewshift.core.geometry.cells import Cells
from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, rays, transform

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
"""As rows and columns, anticlockwise in the image."""
APART = 1000.0
THINNEST, ROUNDNESS = 1.0, 2.5


@dataclass(frozen=True)
class Samples:
    """Values at places in the image, each of one object."""

    places: np.ndarray
    ids: np.ndarray
    values: np.ndarray

    def near(self, places: np.ndarray, ids: np.ndarray, count: int = 1) -> tuple[np.ndarray, ...]:
        """The mean of each place's nearest values of the same object, or NaN; and how near."""
        tree = KDTree(np.column_stack([self.places, APART * self.ids]), balanced_tree=False)
        gaps, found = tree.query(
            np.column_stack([places, APART * ids]), range(1, count + 1), distance_upper_bound=2
        )
        weights = 1 / (gaps + 0.003) ** 2
        with np.errstate(invalid="ignore"):
            mean = (np.append(self.values, 0)[found] * weights).sum(axis=1) / weights.sum(axis=1)
        return mean, gaps[:, 0]


def thickness_in_cells(cells: Cells) -> np.ndarray:
    """A patch is about as thick as it is wide."""
    owners = np.zeros(cells.grid, np.float32)
    owners[cells.rows, cells.columns] = cells.ids
    window = np.ones((3, 3), np.uint8)
    inside = (cv2.erode(owners, window) == cv2.dilate(owners, window)) & (owners > 0)
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3).clip(max=min(cells.grid))
    return THINNEST + ROUNDNESS * depth[cells.rows, cells.columns]


def relief_meshes(
    cells: Cells, front: np.ndarray, back: np.ndarray, lens: Intrinsics, camera_from_scene: Pose
) -> dict[int, Mesh]:
    """One closed mesh for each id, between two depths in each of its cells."""
    order, (rows, columns) = np.argsort(cells.ids, kind="stable"), cells.grid
    ids, front, back = cells.ids[order].astype(np.int64), front[order], back[order]
    places = np.column_stack([cells.rows, cells.columns])[order, None] + _CORNERS
    keys = (ids[:, None] * (rows + 1) + places[..., 0]) * (columns + 1) + places[..., 1]
    corners, quads = np.unique(keys, return_inverse=True)
    quads, shared = quads.reshape(-1, 4), np.bincount(quads.ravel())
    owners, spots = np.divmod(corners, (rows + 1) * (columns + 1))
    uv = np.column_stack(np.divmod(spots, columns + 1))[:, ::-1] / [columns, rows]
    depths = [shared / np.bincount(quads.ravel(), (1 / z).repeat(4)) for z in (front, back)]
    # Each corner's front and back vertex are neighbours, so an object's vertices are one run.
    points = rays(uv, lens)[:, None] * np.column_stack(depths)[..., None]
    vertices = transform(points.reshape(-1, 3), invert(camera_from_scene))
    a, b = 2 * quads, 2 * np.roll(quads, -1, axis=1)
    sides = np.stack([b, a, a + 1, b + 1], axis=2)
    rim = ~np.isin(a * len(vertices) + b, b * len(vertices) + a)
    all_quads = np.concatenate([a[:, None], a[:, None, ::-1] + 1, sides], axis=1)
    kept = np.column_stack([np.ones((len(a), 2), bool), rim])
    faces = all_quads[kept][:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3).astype(np.int32)
    present, starts = np.unique(owners, return_index=True)
    ends = np.searchsorted(ids.repeat(2 * kept.sum(axis=1)), present[1:])
    parts = zip(np.split(vertices, 2 * starts[1:]), np.split(faces, ends), starts, strict=False)
    meshes = (Mesh(points, own - 2 * int(start)) for points, own, start in parts)
    return dict(zip(present.tolist(), meshes, strict=False))
