"""A view's objects lifted to 3D: a coarse mesh that keeps the view's own fine outlines."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from viewshift.core.geometry import raster
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, rays, transform
from viewshift.core.io.images import stretch_nearest

# Neighbouring cells are one surface if their disparities differ by less than this share of the
# median. A floor seen at a grazing angle needs the larger one.
JOIN_SAME_OBJECT, JOIN_OTHER_OBJECT = 0.25, 0.07
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]], dtype=np.int32)


@dataclass(frozen=True)
class Surface:
    """Quads, each of one object, cut to shape by that object's pixels in `outlines`."""

    corners: np.ndarray
    """quads x 4 x 3, in the scene's frame."""
    uv: np.ndarray
    """quads x 4 x 3: each corner as (u z, v z, z) in the view that `outlines` is of."""
    ids: np.ndarray
    outlines: np.ndarray

    @classmethod
    def lift(
        cls,
        instances: np.ndarray,
        depth: np.ndarray,
        intrinsics: Intrinsics,
        camera_from_scene: Pose,
        cells: np.ndarray | None = None,
    ) -> "Surface":
        """`depth` is a square grid that sets the mesh's fineness; `cells` picks a part of it."""
        side, outlines = len(depth), np.ascontiguousarray(instances, np.uint16)
        # A map smaller than the grid is enlarged, so that every cell has a pixel.
        fine = (
            outlines
            if min(outlines.shape) >= side
            else stretch_nearest(outlines, *np.maximum(outlines.shape, side))
        )
        row, column, ids = _occupied_cells(fine, side)
        if cells is not None:
            row, column, ids = (values[cells[row, column]] for values in (row, column, ids))
        disparity = (1 / depth).astype(np.float64)
        owners = np.ascontiguousarray(stretch_nearest(outlines, side, side))
        at_corners = _corner_disparities(row, column, ids, owners, disparity, np.median(disparity))
        uv = (np.stack([column, row], axis=1)[:, None] + _CORNERS) / side
        points = rays(uv, intrinsics) / at_corners[..., None]
        projected = np.concatenate([uv * points[..., 2:], points[..., 2:]], axis=2)
        return cls(transform(points, invert(camera_from_scene)), projected, ids, outlines)

    def select(self, quads: np.ndarray) -> "Surface":
        return Surface(self.corners[quads], self.uv[quads], self.ids[quads], self.outlines)

    def draw(self, canvas: raster.Canvas, intrinsics: Intrinsics, camera_from_scene: Pose) -> None:
        vertices = transform(self.corners.reshape(-1, 3), camera_from_scene)
        faces = np.arange(0, len(vertices), 4, dtype=np.int32)[:, None, None] + _TRIANGLES
        stencil = (self.uv.reshape(-1, 3), self.outlines)
        raster.draw(
            canvas, intrinsics, vertices, faces.reshape(-1, 3), self.ids.repeat(2), stencil, True
        )


def _occupied_cells(instances: np.ndarray, side: int) -> tuple[np.ndarray, ...]:
    """Row, column and object id, for every object that has any pixel in a cell of the grid."""
    return tuple(
        _list_cells(np.ascontiguousarray(instances), side, int(instances.max()) + 1).T.copy()
    )


@njit(nogil=True)
def _list_cells(instances: np.ndarray, side: int, id_count: int) -> np.ndarray:
    height, width = instances.shape
    last_seen_in = np.full(id_count, -1)
    found = np.empty((2 * side * side, 3), np.int32)
    count = 0
    for cell in range(side * side):
        row, column = cell // side, cell % side
        for y in range(row * height // side, ((row + 1) * height + side - 1) // side):
            for x in range(column * width // side, ((column + 1) * width + side - 1) // side):
                if last_seen_in[instances[y, x]] == cell:
                    continue
                last_seen_in[instances[y, x]] = cell
                if count == len(found):
                    found = np.concatenate((found, found))
                found[count, 0], found[count, 1], found[count, 2] = row, column, instances[y, x]
                count += 1
    return found[:count]


@njit(nogil=True)
def _corner_disparities(
    rows: np.ndarray,
    columns: np.ndarray,
    ids: np.ndarray,
    owners: np.ndarray,
    disparity: np.ndarray,
    median: float,
) -> np.ndarray:
    """Each corner takes the mean of the cells around it that lie on the quad's own surface."""
    last = len(disparity) - 1
    result = np.empty((len(ids), 4))
    for quad in range(len(ids)):
        row, column, own = rows[quad], columns[quad], disparity[rows[quad], columns[quad]]
        if owners[row, column] != ids[quad]:
            # The cell's depth is another object's: borrow from the nearest cell of this one.
            nearest = 99
            for y in range(max(row - 2, 0), min(row + 2, last) + 1):
                for x in range(max(column - 2, 0), min(column + 2, last) + 1):
                    distance = (y - row) ** 2 + (x - column) ** 2
                    if owners[y, x] == ids[quad] and distance < nearest:
                        nearest, own = distance, disparity[y, x]
        for corner in range(4):
            total, count = 0.0, 0
            for around in range(4):
                y = min(max(row + _CORNERS[corner, 1] - around // 2, 0), last)
                x = min(max(column + _CORNERS[corner, 0] - around % 2, 0), last)
                join = JOIN_SAME_OBJECT if owners[y, x] == ids[quad] else JOIN_OTHER_OBJECT
                if abs(disparity[y, x] - own) < join * median:
                    total, count = total + disparity[y, x], count + 1
            result[quad, corner] = total / count if count else own
    return result
